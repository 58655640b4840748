"""What a data set's `load` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from endebias.core.data import Truth
from endebias.data.pretrained.pixels import Crop


@dataclass(frozen=True)
class Images:
    paths: list[Path]
    crop: Crop


@dataclass(frozen=True)
class SequencePairs:
    drugs: list[str]
    proteins: list[str]
    pairs: np.ndarray  # (rows, 2): positions in the two lists
    lengths: tuple[int, int]  # DeepDTA's, for drugs and proteins
    kernels: tuple[int, int]


@dataclass(frozen=True)
class Dataset:
    caption: str
    inputs: np.ndarray | Images | SequencePairs
    truth: Truth  # integer targets are classes, and floats make a regression
    groups: list[str]
    split: np.ndarray  # (rows,), or (folds, rows)
    published_as: str | None = None
    image_shape: list[int] | None = None
    supplied_features: bool = False  # whether the inputs already went through a backbone
    has_text: bool = False
    own_split: bool = True  # whether the split came with the data, or we drew it
    observed: np.ndarray | None = None  # labels from real annotators, beside the true ones
    attributes: dict[str, np.ndarray] = field(default_factory=dict)  # those that `truth` combines
    columns: dict[str, Any] | None = None  # how a table was read, as a saved model describes it


def crossed(target: np.ndarray, attribute: np.ndarray, values: int = 2) -> Truth:
    """The truth whose groups cross the class with an attribute of so many values."""
    target, attribute = np.asarray(target, np.int64), np.asarray(attribute, np.int64)
    return Truth(target, attribute, target * values + attribute)
