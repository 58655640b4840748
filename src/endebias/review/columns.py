"""From what a model was given to columns that a person can read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from endebias.inputs.categories import as_text
from endebias.inputs.encoding import Input
from endebias.inputs.frames import frame_table, needs_encoding
from endebias.inputs.numbers import numbers
from endebias.inputs.table import Table
from endebias.review.traits import MOST_COLUMNS, Columns


def of_table(table: Table, inputs: Sequence[Input], features: np.ndarray) -> Columns:
    if table.array is not None:
        return of_array(table.array)
    plain: dict[str, Any] = {}
    for column in inputs:
        if column.kind == "number":
            plain[column.name] = numbers(table, table.column(column.name))
        elif column.kind == "category":
            plain[column.name] = as_text(table.column(column.name)).to_numpy(object)
    prose = table.cells[[column.name for column in inputs if column.kind == "text"]]
    pictured = any(column.kind == "image" for column in inputs)
    kept = dict(list(plain.items())[:MOST_COLUMNS])
    return Columns(pd.DataFrame(kept, range(len(table))), prose, features if pictured else None)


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
    if not needs_encoding(X):
        return of_array(X)
    cells = frame_table(X).cells.iloc[:, :MOST_COLUMNS]
    wordy = [n for n, c in cells.select_dtypes("string").items() if c.nunique() > len(c) / 2]
    return Columns(cells.drop(columns=wordy), cells[wordy])
