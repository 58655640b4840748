"""The values of a quantity that a reviewer typed, and how they are written into a copy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text
from endebias.data.cells.numbers import OTHER, numbers, parse_numbers
from endebias.data.table import Table
from endebias.review.decisions.checks import Lines
from endebias.review.decisions.file import Matched


@dataclass(frozen=True)
class Spelling:
    """How a column writes its numbers."""

    mark: str  # the decimal one
    percent: bool
    thousands: bool  # whether the other mark stands between them

    @classmethod
    def of(cls, table: Table, cells: pd.Series) -> Self:
        values, pointed = (parse_numbers(t, cells)[0] for t in (table, replace(table, decimal=".")))
        texts, values = as_text(cells)[~np.isnan(values)], np.nan_to_num(values[~np.isnan(values)])
        percent = bool(len(texts) and texts.str.endswith("%").mean() > 0.5)
        shown = (values * 100).round(9) if percent else values
        marks = texts[np.floor(shown) < shown].str.extract(r"([.,])\d*[^.,]*$")[0].dropna()
        is_point = table.decimal != "," and np.array_equal(values, pointed[~np.isnan(pointed)])
        mark = marks.iloc[0] if len(marks) else "." if is_point else ","
        return cls(mark, percent, bool(texts.str.contains(OTHER[mark], regex=False).any()))

    def text(self, value: float) -> str:
        digits = f"{value * 100:.13g}%" if self.percent else f"{value:.15g}"
        return digits.replace(".", self.mark)

    def plain(self, value: float) -> str:
        """With a point. A fourth decimal shows that it is no mark of thousands."""
        text = self.text(value).replace(",", ".")
        return re.sub(r"(\.\d{3})(?=%?$)", r"\g<1>0", text) if self.mark == "," else text


def of(checks: Sequence[Matched], lines: Lines) -> np.ndarray:
    """For each line of the data, or NaN. A later check overrules an earlier one."""
    checked = np.full(len(lines.table), np.nan)
    for check in checks:
        found = check.spread(_read(check, lines), np.nan)
        checked = np.where(np.isnan(found), checked, found)
    return checked


def _read(check: Matched, lines: Lines) -> np.ndarray:
    """A reviewer may write as the data does, or as the page does: 245.000 may be 245 or 245,000.

    Such readings lie far apart, so the one that is of the size of the data's values is taken.
    """
    file, cells, target = check.lines, check.checked, lines.table.cells[lines.label_columns[0]]
    spelling = Spelling.of(lines.table, target)
    own = spelling.mark if file is lines.table else file.decimal
    if not own:
        own = "," if as_text(cells).str.contains(",").any() else "."
    values = numbers(replace(file, decimal=own), cells, "Give the right value, or nothing.")
    given = np.abs(parse_numbers(lines.table, target)[0])
    sizes = given[given > 0] if (given > 0).any() else np.ones(1)
    low, high = np.quantile(sizes, [0.01, 0.99])

    def likely(reading: np.ndarray) -> np.ndarray:
        return (np.abs(reading) > low / 3) & (np.abs(reading) < high * 3)

    kept = np.isclose(np.abs(values), given[check.rows], rtol=1e-12, atol=0)
    if own != spelling.mark or own != (file.decimal or "."):
        other = parse_numbers(replace(file, decimal=OTHER[own]), cells)[0]
        differ = (np.abs(values - other) > 0) & ~kept & (file is not lines.table)
        if not file.decimal and (unclear := differ & (likely(values) == likely(other))).any():
            problem = "may hold a decimal mark or thousands. Write it with no mark of thousands."
            raise file.cell_error(cells, unclear, f"{problem} Add a 0 to three decimals.")
        values = np.where(differ & likely(other) & ~likely(values), other, values)
    bare = spelling.percent & ~kept & ~as_text(cells).str.endswith("%").to_numpy(bool)
    return np.where(bare & likely(values / 100) & ~likely(values), values / 100, values)


def corrections(lines: Lines, checked: np.ndarray) -> dict[str, dict[int, str]]:
    table, cells = lines.table, lines.table.cells[lines.label_columns[0]]
    same = np.isclose(parse_numbers(table, cells)[0], checked, rtol=1e-12, atol=0)
    differs = ~np.isnan(checked) & ~same
    figures = map(Spelling.of(table, cells).text, checked[differs])
    return {str(cells.name): dict(zip(cells.index[differs], figures, strict=True))}
