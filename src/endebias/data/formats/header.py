"""From a grid to named columns: find the header, and refuse rows that do not fit under it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.table import folded

HEAD = 50  # rows in which to look for the header
UNNAMED = "(unnamed)"  # the first column of a table saved with its row numbers
TOTALS = {"total", "totals", "grand total", "sum"}


def names_any(row: Iterable[str], wanted: Sequence[str]) -> bool:
    return not set(map(folded, row)).isdisjoint(map(folded, wanted))


def is_row_counter(name: str) -> bool:
    """Such a column is numbered afresh when the table is saved, so it identifies no row."""
    return bool(re.fullmatch(r"\(unnamed\)|row|index|unnamed: .*|__index.*", folded(name)))


def under_header(grid: pd.DataFrame, wanted: Sequence[str], path: Path) -> pd.DataFrame:
    """The rows below the header, under its names."""
    filled = grid.notna() & ~grid.isin(["", "-"])
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(grid) < 2:
        raise EndebiasError(f"{path} has no rows of data.")

    head = grid.head(HEAD).fillna("").to_numpy()
    top = _header(head, wanted)
    if top:
        notice(f"Took line {grid.index[top]} as the header, and skipped what is above it.")
    body, names = grid.iloc[top + 1 :], [head[top, 0] or UNNAMED, *head[top, 1:]]
    named = np.array(names) != ""
    if len(empty := pd.RangeIndex(grid.index[top], grid.index[-1]).difference(grid.index)):
        notice(f"Skipped {counted(len(empty), 'empty row')}: line {listed(empty)}.")

    for column in body.columns[~named]:
        if len(stray := body[column][body[column].fillna("") != ""]):
            raise EndebiasError(
                f"{path}, line {stray.index[0]}: {listed(stray.iloc[:1])} is in column "
                f"{column + 1}, which has no name in the header (line {grid.index[top]}). "
                "Name the column, or put quotes around text that holds the separator."
            )
    body = body.loc[:, named].set_axis([name for name in names if name], axis=1)
    if len(short := body[body.isna().any(axis=1)]):
        cells = short.iloc[0].dropna()
        raise EndebiasError(
            f"{path}, line {short.index[0]}: {counted(len(cells), 'cell')} ({listed(cells, 2)}), "
            f"but the header has {body.shape[1]}. Complete or delete the line."
        )
    _refuse_totals(body, path)
    return body


def _header(head: np.ndarray, wanted: Sequence[str]) -> int:
    """The first fullest row, among those that name a `wanted` column if any does."""

    def merit(row: int) -> tuple[bool, int]:
        once = (head == head[row]).sum(axis=0) == 1  # What recurs is a value, not a name.
        return names_any(head[row, once], wanted), (head[row, 1:] != "").sum()

    return max(range(len(head) - 1), key=merit)


def _refuse_totals(body: pd.DataFrame, path: Path) -> None:
    if len(body) < 2:
        return
    last = body.iloc[-1].to_numpy()
    first = int(np.argmax(last != ""))
    if folded(last[first]).rstrip(":") in TOTALS and (body.iloc[:, first] == last[first]).sum() < 2:
        raise EndebiasError(
            f"{path}, line {body.index[-1]}: {last[first]!r} starts a row of totals. Delete it."
        )
