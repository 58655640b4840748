"""A draw is one repeat of a case, or one random world: rows to learn from, and rows to test on."""

import hashlib
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator

Inputs: TypeAlias = pd.DataFrame | np.ndarray  # a frame is a table, and an array an embedding


@dataclass(frozen=True)
class Sample:
    X: Inputs  # as numbers
    labels: np.ndarray  # as given: a class's number, or a quantity
    truth: np.ndarray
    attribute: np.ndarray  # all 0 where the data has none
    people: np.ndarray | None = None  # whose each row is, where some have several
    columns: pd.DataFrame | None = None  # the file's own, if X was made from them

    @property
    def raw(self) -> Inputs:
        return self.X if self.columns is None else self.columns

    @property
    def cells(self) -> np.ndarray:
        return cells_of(self.truth, self.attribute)


@dataclass(frozen=True)
class Draw:
    train: Sample
    test: Sample  # labelled as the training rows are, where that can be done
    names: np.ndarray  # of the classes; none for a quantity
    seed: int  # for the contestants
    settings: dict[str, Any]  # what kind of draw it is: the first columns of its runs
    checks: tuple[int, ...] = (200,)  # A contestant that checks rows runs once with each budget.
    annotations: pd.DataFrame | None = None  # (training rows, annotators), with gaps

    @property
    def identity(self) -> str:
        """Short, and the same as long as the rows, their order and their labels are."""
        values = np.concatenate([self.train.labels, self.train.truth, self.test.truth])
        return "d" + hashlib.sha256(values.astype("<f4").tobytes()).hexdigest()[:8]


def as_inputs(features: np.ndarray, table: bool) -> Inputs:
    return pd.DataFrame(features).add_prefix("x") if table else features


def cells_of(target: np.ndarray, attribute: np.ndarray) -> np.ndarray:
    """Each row's group: its class crossed with its attribute, or for a quantity the attribute."""
    return attribute if target.dtype.kind == "f" else target * (attribute.max() + 1) + attribute


def turns(cells: np.ndarray, rng: Generator) -> np.ndarray:
    """Each row's place in a random order of its cell."""
    places = np.lexsort((rng.random(len(cells)), cells)).argsort()
    return places - np.searchsorted(np.sort(cells), cells)
