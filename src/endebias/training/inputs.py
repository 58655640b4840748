"""Batch sources. Each turns row numbers into what a network takes, on its device."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from endebias.training.devices import send


class Inputs(Protocol):
    device: torch.device

    def batches(self, rows: np.ndarray, size: int) -> Iterator[Any]: ...


def chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Resident:
    """A tensor that lives on the device."""

    def __init__(self, values: Tensor) -> None:
        self.values, self.device = values, values.device

    def batches(self, rows: np.ndarray, size: int) -> Iterator[Tensor]:
        for batch in send(rows, self.device).split(size):
            yield self.values.index_select(0, batch)


class Streamed:
    """An .npy file of any size, read one batch ahead of the training step."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self.path, self.device = path, device

    def batches(self, rows: np.ndarray, size: int) -> Iterator[Tensor]:
        first, *rest = chunks(rows, size)
        with ThreadPoolExecutor(1) as reader:
            ahead = reader.submit(self._read, first)
            for batch in rest:
                ready, ahead = ahead.result(), reader.submit(self._read, batch)
                yield send(ready, self.device)
            yield send(ahead.result(), self.device)

    def _read(self, rows: np.ndarray) -> np.ndarray:
        # A map that lasts one batch keeps the pages already read out of our resident memory.
        return np.load(self.path, mmap_mode="r")[rows]


def open_images(path: Path, device: torch.device) -> Inputs:
    """Pixels or activations: on the GPU if they take under half its free memory, else streamed."""
    streamed = Streamed(path, device)
    if device.type != "cuda" or path.stat().st_size > torch.cuda.mem_get_info(device.index)[0] / 2:
        return streamed
    stored = np.load(path, mmap_mode="r")
    values = torch.empty(stored.shape, dtype=getattr(torch, stored.dtype.name), device=device)
    source = streamed.batches(np.arange(len(values)), 1024)
    for part, batch in zip(values.split(1024), source, strict=True):
        part.copy_(batch)
    return Resident(values)


class Pairs:
    """Rows that pair a drug with a protein.

    A batch holds, for each side, the distinct items and each row's position among them, so a
    network encodes an item once however many rows share it.
    """

    def __init__(self, index: np.ndarray, tables: Sequence[Tensor]) -> None:
        self.index, self.tables, self.device = index, tables, tables[0].device

    def batches(self, rows: np.ndarray, size: int) -> Iterator[list[tuple[Tensor, Tensor]]]:
        for batch in chunks(rows, size):
            # On the host, because torch.unique would wait for the GPU.
            sides = [np.unique(items, return_inverse=True) for items in self.index[batch].T]
            if self.device.type == "cuda":  # cuDNN tunes itself anew for every shape.
                sides = [(np.pad(items, (0, -len(items) % 16)), at) for items, at in sides]
            yield [
                (table.index_select(0, send(distinct, self.device)), send(position, self.device))
                for table, (distinct, position) in zip(self.tables, sides, strict=True)
            ]


def bundled(inputs: Inputs, rows: np.ndarray, size: int) -> np.ndarray:
    """An order of `rows` in which pairs with the same protein come `size` at a time."""
    if size == 1 or not isinstance(inputs, Pairs):
        return np.arange(len(rows))
    protein = pd.Series(inputs.index[rows, 1])
    bundle = protein.groupby([protein, protein.groupby(protein).cumcount() // size]).ngroup()
    # Shuffled rows give shuffled bundles. Order of first appearance would put the short ones last.
    turn = np.random.default_rng(rows[:32]).permutation(bundle.max() + 1)
    return turn[bundle].argsort(kind="stable")
