"""Time two contenders in turn, each in a process of its own."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch
from scipy.spatial.distance import cosine

from benchmarks.machine import peak_megabytes
from benchmarks.speed.work import Work
from endebias.training.devices import keep_freed_memory

Start = Callable[[Work, torch.device], Callable[[], np.ndarray]]
COMPARED_STEPS = 5  # Later, rounding differences grow as in any two runs.

_epoch: Callable[[], np.ndarray]  # of this process's contender


def _enter(start: Start, work: Work, device: torch.device, threads: int) -> None:
    global _epoch
    torch.set_num_threads(threads)
    keep_freed_memory()  # For both: anyone can set it, and alone it can double the speed.
    _epoch = start(work, device)


def _play() -> tuple[float, np.ndarray]:
    began = time.perf_counter()
    losses = _epoch()  # Reading the losses waits for the GPU.
    return time.perf_counter() - began, losses


def _leave() -> tuple[float, float]:
    global _epoch
    del _epoch  # A DataLoader's workers end with it.
    return peak_megabytes(), torch.cuda.max_memory_allocated() / 1e6


def _gap(losses: np.ndarray, expected: np.ndarray) -> float:
    return np.abs(losses / expected - 1)[:, :COMPARED_STEPS].max()


def _cosine_gap(features: np.ndarray, expected: np.ndarray) -> float:
    return max(map(cosine, features, expected))


def contest(
    plain: Start, ours: Start, work: Work, device: torch.device, threads: int, rounds: int
) -> dict[str, float]:
    """An untimed first round warms up, and gives the losses, or features, to compare."""
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as first,
        ProcessPoolExecutor(1, get_context("spawn")) as second,
    ):
        sides = (first, second)
        for side, start in zip(sides, (plain, ours), strict=True):
            side.submit(_enter, start, work, device, threads).result()
        expected, found = (side.submit(_play).result()[1] for side in sides)
        seconds = np.array([[s.submit(_play).result()[0] for s in sides] for _ in range(rounds)])
        plain_peak, peak = (side.submit(_leave).result() for side in sides)
    ratios = seconds[:, 0] / seconds[:, 1]
    return {
        "speedup": np.median(ratios),
        "speedup_min": ratios.min(),
        "speedup_max": ratios.max(),
        "seconds": np.median(seconds[:, 1]),
        "plain_seconds": np.median(seconds[:, 0]),
        "loss_gap": _gap(found, expected) if work.trials else _cosine_gap(found, expected),
        "peak_mb": peak[0],
        "plain_peak_mb": plain_peak[0],
        "peak_gpu_mb": peak[1],
        "plain_peak_gpu_mb": plain_peak[1],
    }
