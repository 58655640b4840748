"""Another model's answers, in the layout that `predict` writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.inputs.categories import as_text
from endebias.inputs.dialect import Dialect
from endebias.inputs.examples import quantities
from endebias.inputs.reading import read_table
from endebias.inputs.table import Table


@dataclass(frozen=True)
class Predictions:
    table: Table
    classes: list[str]  # those with a column of probabilities
    probabilities: np.ndarray | None


def read_predictions(path: Path, data: Table, dialect: Dialect) -> Predictions:
    """A line for each row of `data`, with `prediction`, a `p_<class>` for each class, or both."""
    table = read_table(path, ["prediction"], Dialect(dialect.decimal))
    if len(table) != len(data):
        raise EndebiasError(f"{path} has {len(table):,} rows, but {data.path} has {len(data):,}.")
    for name in filter(data.match, table.cells):  # An identifier shows whether the order is kept.
        ours, theirs = (as_text(t.column(name)).map(typed_text).to_numpy() for t in (table, data))
        if len(set(ours)) == len(ours) and set(ours) == set(theirs) and (ours != theirs).any():
            problem = f"is not in the same place in {data.path}. Keep the rows in the same order."
            raise table.cell_error(table.cells[name], ours != theirs, problem)
    names = [name for name in table.cells if name.lower().startswith("p_")]
    if not names:
        return Predictions(table, [], None)
    values = np.column_stack([quantities(table, table.cells[name]) for name in names])
    if (bad := (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 0.02)).any():
        problem = "is in a row whose probabilities do not add up to 1. Give one for each class."
        raise table.cell_error(table.cells[names[0]], bad, problem)
    return Predictions(table, [name[2:] for name in names], values)
