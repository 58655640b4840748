"""Labelled rows, and the predictions of one model or two."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from endebias.data.attributes import Coded

EVERY = -1  # in place of a group or a class


@dataclass(frozen=True)
class Predictions:
    values: np.ndarray  # positions in the classes, or a quantity's values
    probabilities: np.ndarray | None = None  # rows × classes


@dataclass(frozen=True)
class EvalSet:
    labels: np.ndarray  # positions in the classes, or a quantity's values
    classes: list[str]  # none for a quantity
    group: Coded | None
    models: list[Predictions]  # the model, then any rival
    weights: np.ndarray | None = None
    units: np.ndarray | None = None  # a number that one person's rows share
    cross_validated: bool = field(default=False, kw_only=True)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def groups(self) -> np.ndarray:
        return self.group.codes if self.group else np.zeros(len(self), int)

    @property
    def shape(self) -> tuple[int, int]:
        """How many groups and classes there are."""
        return len(self.group.names) if self.group else 1, len(self.classes)

    @property
    def opinions(self) -> np.ndarray:
        """Rows × (the label, then each model's prediction)."""
        return np.column_stack([self.labels, *(model.values for model in self.models)])

    def weights_and_units(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        return weights, rows if self.units is None else self.units[rows]

    def by_group(self) -> Iterator[tuple[int, np.ndarray]]:
        """All rows, then each group's."""
        yield EVERY, np.arange(len(self))
        yield from _members(self.groups) if self.group else ()

    def by_cell(self, classes: np.ndarray) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
        """As `by_group`, and then each of those split by the rows' `classes`."""
        for group, rows in self.by_group():
            yield (group, EVERY), rows
            yield from (((group, each), rows[some]) for each, some in _members(classes[rows]))


def numbered(*columns: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of codes that occurs, in sorted order."""
    numbers = np.zeros(len(columns[0]), int)
    for column in columns:
        numbers = np.unique(numbers * (column.max() + 1) + column, return_inverse=True)[1]
    return numbers


def _members(codes: np.ndarray) -> list[tuple[int, np.ndarray]]:
    return sorted(pd.Series(codes).groupby(codes).indices.items())
