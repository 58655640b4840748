"""The values of a quantity that a reviewer typed, and how they are written into a copy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text, is_missing
from endebias.data.cells.numbers import numbers, parse_numbers
from endebias.data.table import Table
from endebias.review.decisions.checks import Lines
from endebias.review.decisions.corrected import Figure
from endebias.review.decisions.file import Matched


def of(checks: Sequence[Matched], lines: Lines) -> np.ndarray:
    """For each line of the data, or NaN. A later check overrules an earlier one."""
    checked = np.full(len(lines.table), np.nan)
    for check in checks:
        table, cells = check.lines, check.checked
        if table is lines.table:  # Numbers are written there as in the target.
            table = replace(table, decimal=_mark(table, table.cells[lines.label_columns[0]]))
        elif not table.decimal and not as_text(cells).str.contains(",").any():
            table = replace(table, decimal=".")  # As the page writes them.
        found = check.spread(numbers(table, cells, "Give the right value, or nothing."), np.nan)
        checked = np.where(np.isnan(found), checked, found)
    return checked


def filled(lines: Lines, checked: np.ndarray) -> Table:
    """A row that was checked but has no value takes the checked one."""
    table, cells = lines.table, lines.table.cells[lines.label_columns[0]]
    bare = np.asarray(is_missing(cells, table.literal)) & ~np.isnan(checked)
    if not bare.any():
        return table
    column = cells.copy()
    texts = [*map(str, _figures(table, cells, checked[bare]))]
    column[bare] = checked[bare] if cells.dtype.kind == "f" else texts
    return replace(table, cells=table.cells.assign(**{str(cells.name): column}))


def corrections(lines: Lines, checked: np.ndarray) -> dict[str, dict[int, str]]:
    table, cells = lines.table, lines.table.cells[lines.label_columns[0]]
    same = np.isclose(parse_numbers(table, cells)[0], checked, rtol=1e-12, atol=0)
    differs = ~np.isnan(checked) & ~same
    figures = _figures(table, cells, checked[differs])
    return {str(cells.name): dict(zip(cells.index[differs], figures, strict=True))}


def _figures(table: Table, cells: pd.Series, values: np.ndarray) -> list[Figure]:
    mark = _mark(table, cells)
    return [Figure(f"{value:.15g}".replace(".", mark)) for value in values]


def _mark(table: Table, cells: pd.Series) -> str:
    """The decimal mark by which that column is read."""
    values, pointed = (parse_numbers(t, cells)[0] for t in (table, replace(table, decimal=".")))
    marks = as_text(cells)[np.floor(values) < values].str.extract(r"([.,])\d*[^.,]*$")[0].dropna()
    if len(marks):
        return marks.iloc[0]
    return "." if np.array_equal(values, pointed, True) and table.decimal != "," else ","
