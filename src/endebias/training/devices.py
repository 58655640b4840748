"""Where and in which precision to compute."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from endebias.core.errors import EndebiasError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA when present."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise EndebiasError(f"The device is {name!r}, but torch finds no GPU. Use auto or cpu.")
    return torch.device(name)


def tune_process() -> None:
    """Speed settings that affect the whole process, so only programs call this, not the library."""
    torch.set_flush_denormal(True)  # Weights decaying towards 0 would slow the CPU manyfold.
    torch.backends.cudnn.benchmark = True
    if platform.libc_ver()[0] == "glibc":
        # Keep freed activations, or every step maps them anew and faults each page in.
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        ctypes.CDLL(None).mallopt(mmap_max, 0)
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def autocast(device: torch.device, precision: str) -> torch.autocast:
    enabled = precision == "bfloat16" and has_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy to the device without waiting for its queued work."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed what takes no generator (initialisers, dropout), and restore the caller's state."""
    on_gpu = device.type == "cuda"
    with torch.random.fork_rng(devices=[device] if on_gpu else []):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield
