"""From what a model was given to columns that a person can read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from endebias.data.columns.encoding import Input
from endebias.data.columns.readable import plain_columns
from endebias.data.columns.scaling import MOST_COLUMNS
from endebias.data.formats.frames import all_numbers, as_frame, frame_table
from endebias.data.table import Table
from endebias.review.traits import Columns


def of_table(table: Table, inputs: Sequence[Input], features: np.ndarray) -> Columns:
    plain = plain_columns(table, inputs)
    prose = table.cells[[column.name for column in inputs if column.kind == "text"]]
    pictured = any(column.kind == "image" for column in inputs)
    unreadable = table.array is not None and plain.empty
    return Columns(plain, prose, features if pictured or unreadable else None)


def of_array(X: Any) -> Columns:
    rows, width = np.shape(X)
    if width > MOST_COLUMNS or sparse.issparse(X):
        return Columns(
            pd.DataFrame(index=range(rows)), opaque=X if sparse.issparse(X) else np.asarray(X)
        )
    names = X.columns if isinstance(X, pd.DataFrame) else [f"column {i}" for i in range(width)]
    return Columns(pd.DataFrame(np.asarray(X, float), columns=names))


def of_any(X: Any, rows: int) -> Columns:
    """Without encoding anything."""
    if X is None:
        return Columns(pd.DataFrame(index=range(rows)))
    if not isinstance(X := as_frame(X), pd.DataFrame) or all_numbers(X):
        return of_array(X)
    cells = frame_table(X).cells.iloc[:, :MOST_COLUMNS]
    wordy = [n for n, c in cells.select_dtypes("string").items() if c.nunique() > len(c) / 2]
    return Columns(cells.drop(columns=wordy), cells[wordy])
