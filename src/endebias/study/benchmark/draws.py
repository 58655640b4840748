"""A draw is one repeat of a case, or one random world: rows to learn from, and rows to test on."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator

Inputs: TypeAlias = pd.DataFrame | np.ndarray  # a frame is a table, and an array an embedding


@dataclass(frozen=True)
class Sample:
    X: Inputs
    labels: np.ndarray  # as given
    truth: np.ndarray
    attribute: np.ndarray  # all 0 where the data has none
    people: np.ndarray | None = None  # whose each row is, where some have several

    @property
    def cells(self) -> np.ndarray:
        """Each row's cell of true class and attribute."""
        return self.truth * (self.attribute.max() + 1) + self.attribute


@dataclass(frozen=True)
class Draw:
    train: Sample
    test: Sample  # labelled as the training rows are, where that can be done
    checked: np.ndarray | None  # the true class of a few training rows, and −1 elsewhere
    seed: int  # for the contestants
    settings: dict[str, Any]  # what kind of draw it is: the first columns of its runs
    annotations: pd.DataFrame | None = None  # (training rows, annotators), with gaps

    @property
    def classes(self) -> int:
        return int(max(self.train.labels.max(), self.train.truth.max(), self.test.truth.max())) + 1


def as_inputs(features: np.ndarray, table: bool) -> Inputs:
    return pd.DataFrame(features).add_prefix("x") if table else features


def check(sample: Sample, rows: int, rng: Generator) -> np.ndarray:
    """`Draw.checked`: so many rows, taken evenly from the cells of label and attribute."""
    cells = sample.labels * (sample.attribute.max() + 1) + sample.attribute
    chosen = turns(cells, rng).argsort(kind="stable")[:rows]
    return np.where(np.isin(np.arange(len(cells)), chosen), sample.truth, -1)


def turns(cells: np.ndarray, rng: Generator) -> np.ndarray:
    """Each row's place in a random order of its cell."""
    places = np.lexsort((rng.random(len(cells)), cells)).argsort()
    return places - np.searchsorted(np.sort(cells), cells)
