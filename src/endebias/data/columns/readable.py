"""The inputs that mean something by themselves, as an embedding's columns do not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text
from endebias.data.cells.numbers import numbers
from endebias.data.columns.arrays import array_column
from endebias.data.columns.encoding import Input
from endebias.data.columns.scaling import MOST_COLUMNS
from endebias.data.table import Table


def tabular_features(inputs: Sequence[Input]) -> np.ndarray:
    """For each dense feature, whether it comes from a table's column rather than an embedding."""
    embedded = [
        c.kind in ("image", "text", "embedding") or getattr(c, "embedded", False) for c in inputs
    ]
    return ~np.repeat(embedded, [column.width for column in inputs])


def plain_columns(table: Table, inputs: Sequence[Input]) -> pd.DataFrame:
    """The first numbers and categories, in the user's own units and words."""
    plain: dict[str, Any] = {}
    for column in inputs:
        if column.kind == "number":
            plain[column.name] = numbers(table, table.column(column.name))
        elif column.kind == "category":
            plain[column.name] = as_text(table.column(column.name)).to_numpy(object)
        elif column.kind == "array" and column.width <= MOST_COLUMNS:
            used = [at for at, guard in enumerate(column.guards) if guard]
            plain = {str(c.name): c.to_numpy() for c in (array_column(table, at) for at in used)}
        if len(plain) == MOST_COLUMNS:
            break
    return pd.DataFrame(plain, range(len(table)))
