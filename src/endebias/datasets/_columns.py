"""The columns that a published data set must have, each complete."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.cells.numbers import parse_numbers
from endebias.data.formats.reading import read_table
from endebias.data.table import TEXT, Table


def read_columns(path: Path, names: Sequence[str]) -> Table:
    table = read_table(path, names)
    return replace(table, cells=pd.DataFrame({name: table.column(name) for name in names}))


def read_headerless(path: Path, names: Sequence[str], sep: str, skip: int = 0) -> Table:
    try:
        # Without `names`, a line that is too long is an error, and not a shifted row.
        cells = pd.read_csv(path, sep=sep, skiprows=skip, header=None, dtype=TEXT, na_filter=False)
    except (OSError, ValueError) as error:
        raise EndebiasError(f"{path} is not in its published layout: {error}") from error
    if cells.shape[1] != len(names):
        raise EndebiasError(f"{path} needs {len(names)} columns, but has {cells.shape[1]}.")
    cells = cells.apply(lambda column: column.str.strip()).set_axis(names, axis=1)
    return Table(path, cells.set_axis(pd.RangeIndex(1, len(cells) + 1, name="record")))


def numbers(table: Table, name: str, allowed: Sequence[int] = ()) -> np.ndarray:
    values, _ = parse_numbers(table, table.column(name))
    valid = np.isin(values, allowed) if allowed else np.isfinite(values)
    require_all(table, name, valid, " or ".join(map(str, allowed)) or "a number")
    return values


def require_all(table: Table, name: str, valid: np.ndarray | pd.Series, wanted: str) -> None:
    if not valid.all():
        raise table.cell_error(table.column(name), ~np.asarray(valid, bool), f"must be {wanted}.")
