"""Another model's answers, in the layout that `predict` writes."""

from pathlib import Path

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.data.cells.categories import as_text
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.table import Table
from endebias.metrics.reading import PredictionsTable


def read_predictions(path: Path, data: Table, dialect: Dialect) -> PredictionsTable:
    """A line for each row of `data`, with `prediction`, a `p_<class>` for each class, or both."""
    table = read_table(path, ["prediction"], Dialect(dialect.decimal))
    if len(table) != len(data):
        raise EndebiasError(f"{path} has {len(table):,} rows, but {data.path} has {len(data):,}.")
    for name in filter(data.match, table.cells):  # An identifier shows whether the order is kept.
        ours, theirs = (as_text(t.column(name)).map(typed_text).to_numpy() for t in (table, data))
        if len(set(ours)) == len(ours) and set(ours) == set(theirs) and (ours != theirs).any():
            problem = f"is not in the same place in {data.path}. Keep the rows in the same order."
            raise table.cell_error(table.cells[name], ours != theirs, problem)
    return PredictionsTable.of(table)
