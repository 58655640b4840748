"""A prepared data set on disk. What training may see and the truth are in separate files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

TRAIN, VALIDATION, TEST = range(3)
NetworkKind = Literal["mlp", "backbone", "pair_mlp", "deepdta"]


class About(BaseModel):
    """What a prepared data set is, and which network learns from it."""

    caption: str
    classes: int  # 0 for regression
    groups: list[str]
    published_as: str | None  # its name in the paper's tables, if it is the paper's data
    image_shape: list[int] | None  # set if a row of features is a small picture
    network: NetworkKind
    hidden: list[int]
    backbone: str | None
    kernels: list[int]
    digest: str = ""  # of the inputs

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "about.json").read_bytes())


@dataclass(frozen=True)
class Observed:
    """What training may know of each row, as (repeats, rows). Test rows carry no label."""

    labels: np.ndarray
    split: np.ndarray

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**np.load(path))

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


def is_minority(truth: Truth) -> np.ndarray:
    """Rows outside the largest group of their class."""
    minority = np.zeros(len(truth.target), bool)
    for label in np.unique(truth.target):
        rows = truth.target == label
        minority[rows] = truth.group[rows] != np.bincount(truth.group[rows]).argmax()
    return minority
