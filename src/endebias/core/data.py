"""What training may see of a data set, and apart from it the truth."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Observed:
    """What training may know of each row, as (repeats, rows). Test rows carry no label."""

    labels: np.ndarray
    split: np.ndarray

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**np.load(path))

    @classmethod
    def for_training(cls, labels: np.ndarray) -> Self:
        """One repeat, in which every row trains."""
        return cls(labels[None], np.full((1, len(labels)), TRAIN))

    def rows(self, repeat: int, part: int) -> np.ndarray:
        return np.flatnonzero(self.split[repeat] == part)


@dataclass(frozen=True)
class Truth:
    """Each row's true label, its spurious attribute and its group."""

    target: np.ndarray
    attribute: np.ndarray
    group: np.ndarray

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**np.load(folder / "truth.npz"))

    def __getitem__(self, rows: np.ndarray) -> "Truth":
        return Truth(self.target[rows], self.attribute[rows], self.group[rows])
