"""What a reviewer is given: rows, and perhaps a model's advice on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.data.cells.categories import as_text
from endebias.data.columns.embedded import Picture
from endebias.data.columns.encoding import Input
from endebias.data.formats.pictures import image_columns, image_paths
from endebias.data.pretrained.pixels import brightest
from endebias.data.table import Table
from endebias.review.decisions.checked_values import Spelling


def texts(values: ArrayLike | None, size: int = 0) -> list[str]:
    """A missing value is "". None stands for `size` of those."""
    if values is None:
        return [""] * size
    return as_text(pd.Series(values).infer_objects()).fillna("").tolist()


@dataclass(frozen=True)
class Pictures:
    column: str
    paths: list[Path]
    white: float | None  # in images of more than 8 bits


@dataclass(frozen=True)
class Rows:
    """Every array has an entry for each row of `table`. A label is a class's name or a number."""

    table: Table
    keys: ArrayLike
    positions: ArrayLike  # in the user's file
    labels: ArrayLike | None  # None keeps them from the reviewer
    classes: Sequence[str] | None  # None for a quantity
    target: str
    inputs: Sequence[Input] = ()  # which say what is prose or a picture; without them, the cells do
    hide: Collection[str] = ()
    identifier: str | None = None
    votes: pd.DataFrame | None = None  # a column of labels for each annotator
    checked: ArrayLike | None = None  # missing where undecided
    design: ArrayLike | None = None  # the tickets of the rows in a random sample
    other_lines: Sequence[dict[str, str]] = ()  # decisions that fit none of these rows

    @cached_property
    def spelling(self) -> Spelling | None:
        return None if self.classes else Spelling.of(self.table, self.table.column(self.target))

    @cached_property
    def pictures(self) -> Pictures | None:
        """The first column of images."""
        for column in self.inputs:
            if isinstance(column, Picture):
                cells = column.cells(self.table)
                return Pictures(str(cells.name), image_paths(self.table, cells), column.white)
        for cells in [] if self.inputs else image_columns(self.table):
            paths = image_paths(self.table, cells)
            return Pictures(str(cells.name), paths, brightest(paths))
        return None

    def texts(self, labels: ArrayLike | None) -> list[str]:
        """Classes or quantities as a decisions file holds them."""
        if labels is None or not self.spelling:
            return texts(labels, len(self.table))
        values = pd.Series(labels).to_numpy(float, na_value=np.nan)
        return ["" if np.isnan(value) else self.spelling.plain(value) for value in values]


@dataclass(frozen=True)
class Advice:
    """What a model makes of each row."""

    verdicts: ArrayLike
    wrong: ArrayLike  # the chance that the label is wrong
    suggested: ArrayLike  # the label itself, or missing, where there is no suggestion
    order: ArrayLike  # the rows to check first
    rarity: ArrayLike | None = None
    plausible: ArrayLike | None = None  # a quantity's range, as rows × (low, high)
    slips: ArrayLike | None = None  # the likely mistake in a quantity, or ""
    groups: Mapping[str, np.ndarray] = field(default_factory=dict)  # a mask for each name
    design: ArrayLike | None = None  # a ticket for each row to check that is in the random sample
