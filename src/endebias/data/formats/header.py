"""From a grid to named columns: find the header, and refuse rows that do not fit under it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.cells.numbers import NO_NUMBER
from endebias.data.table import folded

HEAD = 50  # rows in which to look for the header
UNNAMED = "(unnamed)"  # the first column of a table saved with its row numbers
DASH = "-"
NUMBER = r"\W*\d"  # how one starts, in any convention
TOTALS = {"total", "totals", "grand total", "sum"}


def names_any(row: Iterable[str], wanted: Sequence[str]) -> bool:
    return not set(map(folded, row)).isdisjoint(map(folded, wanted))


def is_row_counter(name: str) -> bool:
    """Such a column is numbered afresh when the table is saved, so it identifies no row."""
    return bool(re.fullmatch(r"\(unnamed\)|row|index|unnamed: .*|__index.*", folded(name)))


def under_header(grid: pd.DataFrame, wanted: Sequence[str], path: Path) -> pd.DataFrame:
    """The rows below the header, under its names."""
    worded = grid.notna() & ~grid.isin(["", DASH])
    grid = grid.loc[(worded | grid.isin([DASH])).any(axis=1), worded.any(axis=0)]
    head = grid.iloc[:-1].loc[worded.any(axis=1)].head(HEAD).fillna("")
    if head.empty:
        raise EndebiasError(f"{path} has no rows of data.")

    top = _header(head, grid.iloc[-1:].fillna(""), wanted)
    if top != head.index[0]:
        notice(f"Took line {top} as the header, and skipped what is above it.")
    first, *others = head.loc[top]
    body, names = grid[grid.index > top], [first or UNNAMED, *others]
    named = np.array(names) != ""
    body = body[~_fillers(body.loc[:, named], ~worded.any(axis=1).loc[body.index])]
    if len(
        empty := pd.RangeIndex(top + 1, body.index.to_numpy().max(initial=0)).difference(body.index)
    ):
        notice(f"Skipped {counted(len(empty), 'empty row')}: line {listed(empty)}.")

    for column in body.columns[~named]:
        if len(stray := body[column][body[column].fillna("") != ""]):
            raise EndebiasError(
                f"{path}, line {stray.index[0]}: {listed(stray.iloc[:1])} is in column "
                f"{column + 1}, which has no name in the header (line {top}). "
                "Name the column, or put quotes around text that holds the separator."
            )
    body = body.loc[:, named].set_axis([name for name in names if name], axis=1)
    if len(short := body[body.isna().any(axis=1)]):
        cells = short.iloc[0].dropna()
        raise EndebiasError(
            f"{path}, line {short.index[0]}: {counted(len(cells), 'cell')} ({listed(cells, 2)}), "
            f"but the header has {body.shape[1]}. Complete or delete the line."
        )
    _refuse_units(body, path)
    _refuse_totals(body, path)
    return body


def _header(head: pd.DataFrame, last: pd.DataFrame, wanted: Sequence[str]) -> int:
    """The line of the first fullest row, among those that name a `wanted` column if any does."""
    cells = pd.concat([head, last]).to_numpy()

    def merit(row: int) -> tuple[bool, int]:
        once = (cells == cells[row]).sum(axis=0) == 1  # What recurs is a value, not a name.
        return names_any(cells[row, once], wanted), (cells[row, 1:] != "").sum()

    return head.index[max(range(len(head)), key=merit)]


def _fillers(body: pd.DataFrame, dashed: pd.Series) -> pd.Series:
    """Which of the lines that hold only dashes are no rows. A dash may be a class, as + and - are.

    Such a line is skipped if it is cut short, or if it has a dash in place of a number and none in
    a column of text where other rows have one.
    """
    if not dashed.any() or body.shape[1] == 1:
        return dashed & ~body.isin([DASH]).any(axis=1)
    dashes, rows = body.isin([DASH]), body[~dashed].fillna("")
    numeric = np.array([_mostly_numbers(cells) for _, cells in rows.items()])
    in_use = ~numeric & dashes[~dashed].any().to_numpy()
    no_values = dashes.loc[:, numeric].any(axis=1) & ~dashes.loc[:, in_use].any(axis=1)
    return dashed & (no_values | body.isna().any(axis=1))


def _mostly_numbers(cells: pd.Series) -> bool:
    return 2 * cells.str.match(NUMBER).sum() > (~cells.isin(["", DASH])).sum()


def _refuse_units(body: pd.DataFrame, path: Path) -> None:
    """Words atop the columns of numbers, and no number beside them, would turn them into text."""
    if len(body) < 4:
        return
    first, *rest = body.head(HEAD).to_numpy()
    worded = [c for c, cell in enumerate(first) if cell.lower() not in NO_NUMBER]
    numeric = [c for c in worded if _only_numbers(row[c] for row in rest)]
    nothing_else = numeric == worded and 0 < len(numeric) < len(first)
    if (nothing_else or len(numeric) > 1) and not any(re.match(NUMBER, first[c]) for c in numeric):
        raise EndebiasError(
            f"{path}, line {body.index[0]}: {listed(first[numeric])} stands above numbers, like a "
            "row of units or a second header. Delete the line."
        )


def _only_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    return len(filled) > 2 and all(re.match(NUMBER, cell) for cell in filled)


def _refuse_totals(body: pd.DataFrame, path: Path) -> None:
    if len(body) < 2:
        return
    last = body.iloc[-1].to_numpy()
    first = int(np.argmax(last != ""))
    if folded(last[first]).rstrip(":") in TOTALS and (body.iloc[:, first] == last[first]).sum() < 2:
        raise EndebiasError(
            f"{path}, line {body.index[-1]}: {last[first]!r} starts a row of totals. Delete it."
        )
