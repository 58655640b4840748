"""The inputs that mean something by themselves, as an embedding's columns do not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from endebias.inputs.categories import as_text
from endebias.inputs.encoding import Input, array_column
from endebias.inputs.numbers import numbers
from endebias.inputs.scaling import MOST_COLUMNS
from endebias.inputs.table import Table


def plain_features(inputs: Sequence[Input]) -> np.ndarray:
    """For each feature, whether it is a category's, or one of at most `MOST_COLUMNS` numbers."""
    count = sum({"number": 1, "array": column.width}.get(column.kind, 0) for column in inputs)
    kinds = ("category", "number", "array") if count <= MOST_COLUMNS else ("category",)
    return np.repeat([c.kind in kinds for c in inputs], [c.width for c in inputs])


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
