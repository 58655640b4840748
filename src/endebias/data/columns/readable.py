"""The inputs that mean something by themselves, as an embedding's columns do not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text
from endebias.data.cells.numbers import numbers
from endebias.data.columns.encoding import Input, array_column
from endebias.data.columns.scaling import MOST_COLUMNS
from endebias.data.table import Table

MOST_NAMELESS = 31  # columns of measurements in a bare array that is still a table


def plain_features(features: np.ndarray, inputs: Sequence[Input]) -> np.ndarray:
    """For each feature, whether it is a category's, or one of a few numbers.

    Many columns of more than two values each are an embedding.
    """
    kinds = np.repeat([c.kind for c in inputs], [c.width for c in inputs])
    numeric = np.isin(kinds, ["number", "array"])
    measured = ((features > features.min(axis=0)) & (features < features.max(axis=0))).any(axis=0)
    few = (measured & numeric).sum() <= (MOST_NAMELESS if "array" in kinds else MOST_COLUMNS)
    return (kinds == "category") | (numeric & few)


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
