"""Any model's predictions, in the layout that `predict` writes, and the rows that they are for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import as_text
from endebias.data.columns.roles import FEW
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.header import is_row_counter
from endebias.data.formats.reading import read_table
from endebias.data.labels import quantities
from endebias.data.table import TEXT, Table, folded
from endebias.review.decisions.keys import id_columns

IN_ORDER = "If the lines are in the data's order, delete that column."


@dataclass(frozen=True)
class PredictionsTable:
    table: Table
    classes: list[str]  # those with a column of probabilities
    probabilities: np.ndarray | None
    real_shares: bool = False  # whether the probabilities are known not to be balanced ones

    @classmethod
    def of(cls, table: Table) -> Self:
        names = [n for n in table.cells if n.lower().startswith("p_") and is_prediction(n)]
        if not names:
            return cls(table, [], None)
        values = np.column_stack([quantities(table, table.cells[name]) for name in names])
        if (bad := (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 0.02)).any():
            problem = "is in a row whose probabilities do not add up to 1. Give one for each class."
            raise table.cell_error(table.cells[names[0]], bad, problem)
        return cls(table, [name[2:] for name in names], values)

    def column(self) -> pd.Series:
        if self.table.match("prediction"):
            return self.table.column("prediction")
        if self.probabilities is None:
            raise EndebiasError(
                f"{self.table.path} needs a column prediction, or a p_<class> for each class."
            )
        best = np.array(self.classes, object)[self.probabilities.argmax(axis=1)]
        return pd.Series(best, self.table.cells.index, TEXT, "prediction")


def is_prediction(column: str) -> bool:
    return folded(column) == "prediction" or column.lower().startswith("p_")


def read_predictions(
    path: Path, data: Table, dialect: Dialect, identifier: str | None = None
) -> PredictionsTable:
    """A line for each row of `data`, with `prediction`, a `p_<class>` for each class, or both."""
    table = read_table(path, ["prediction"], Dialect(dialect.decimal))
    return PredictionsTable.of(matched(_with_blank_lines(table, data), data, identifier))


def matched(lines: Table, data: Table, identifier: str | None = None) -> Table:
    """The lines in the data's order. They go by position only if nothing in them names a row.

    Ids decide if there are any. Otherwise other columns copied from the data do, or row numbers.
    """
    own = [name for name in lines.cells if not is_prediction(name)]
    named = id_columns(lines, "", lines.match(identifier or ""))
    ids = [name for name in own if _holds_ids(lines.cells[name], name in named)]
    pairs = [pair for name in ids if (pair := _pair(lines, name, data, identifier, name in named))]
    for theirs, ours in pairs:
        if theirs.is_unique:
            return _by_keys(lines, data, [(theirs, ours)])
    if len(lines) != len(data):
        raise EndebiasError(
            f"{lines.path} has {len(lines):,} rows, but {data.path} has {len(data):,}."
        )
    copies = list(_copies(lines, own, data))
    if not pairs and not (copies and _keys(copies)[0].is_unique):
        for name in [*ids, *filter(is_row_counter, own)]:
            _refuse_stray_ids(lines, name, data, name in ids)
    return _by_keys(lines, data, pairs + copies) if pairs or copies else lines


def _holds_ids(cells: pd.Series, named_so: bool) -> bool:
    """By its name, or as codes that never repeat. A run's id is the same throughout."""
    if is_row_counter(str(cells.name)):
        return False
    if named_so:
        return cells.is_unique or cells.nunique() > FEW
    text = as_text(cells)
    is_code = text.str.fullmatch(r"\d+|\S*[A-Za-z]\S*") & ~text.str.fullmatch(
        r"(?i)[-+.,\d]+e[-+]?\d+"
    )
    return len(cells) > FEW and cells.is_unique and bool(is_code.all())


def _pair(
    lines: Table, name: str, data: Table, identifier: str | None, named_so: bool
) -> tuple[pd.Series, pd.Series] | None:
    """The column's ids and the data's: of the same name, or else with the same values."""
    theirs = lines.cells[name]
    if same := data.match(name) or data.match(name.removeprefix("data_")):
        pair = _comparable(theirs, data.cells[same])
        return pair if named_so or _covers(*pair) else None
    if not named_so and _counts_rows(np.sort(_numbers(theirs))):  # It may be a rank.
        return None
    for other in dict.fromkeys([*id_columns(data, "", identifier), *data.cells]):
        cells = data.cells[other]
        if not is_row_counter(other) and cells.nunique() > min(FEW, len(cells) - 1):
            pair = _comparable(theirs, cells)
            if _covers(*pair) and (cells.is_unique or not theirs.is_unique):
                return pair
    return None


def _copies(lines: Table, names: list[str], data: Table) -> Iterator[tuple[pd.Series, pd.Series]]:
    """Columns that both have, with the same values. Row numbers counted afresh say nothing."""
    for name in filter(data.match, names):
        theirs, ours = _comparable(lines.cells[name], data.column(name))
        afresh = is_row_counter(name) and _counts_rows(_numbers(theirs))
        if not afresh and sorted(theirs) == sorted(ours):
            yield theirs, ours


def _by_keys(lines: Table, data: Table, pairs: list[tuple[pd.Series, pd.Series]]) -> Table:
    theirs, ours = _keys(pairs)
    if theirs.equals(ours):
        return lines
    names = listed(dict.fromkeys(str(column.name) for column, _ in pairs))
    if not theirs.is_unique or not ours.is_unique:
        raise EndebiasError(
            f"By {names}, the lines of {lines.path} are not in the order of {data.path}, and "
            "that does not tell all rows apart. Keep the order, or give both a column of ids."
        )
    if (absent := (places := theirs.get_indexer(ours)) < 0).any():
        problem = (
            f"has no line under {names} in {lines.path}. Are those predictions for these rows?"
        )
        raise data.cell_error(data.cells[pairs[0][1].name], absent, problem)
    spare = f", and left out {counted(len(lines) - len(data), 'line')} for other rows"
    notice(f"Matched {lines.path} to {data.path} by {names}{spare * (len(lines) > len(data))}.")
    return lines.take(places)


def _refuse_stray_ids(lines: Table, name: str, data: Table, is_id: bool) -> None:
    """Numbers in rising order that count the rows are positions. So is a data frame's index."""
    numbers = _numbers(lines.cells[name])
    if _counts_rows(numbers) and not (is_id and id_columns(data, "", None)):
        return
    if is_id or _counts_rows(np.sort(numbers)):
        raise EndebiasError(
            f"{lines.path} seems to name its rows in {name!r}, but no column of {data.path} has "
            f"those values, so the two cannot be matched. {IN_ORDER}"
        )


def _with_blank_lines(lines: Table, data: Table) -> Table:
    """In a single column a blank line is an empty cell, and skipping it would shift the rest."""
    places, rows = lines.cells.index, data.cells.index
    every = pd.RangeIndex(places[0], places[-1] + 1, name=places.name)
    if lines.cells.shape[1] > 1 or len(every) == len(lines):
        return lines
    if len(every) == len(data):
        return replace(lines, cells=lines.cells.reindex(every, fill_value=""), unadjusted=None)
    has_gaps = data.cells.shape[1] == 1 and rows[-1] - rows[0] >= len(rows)
    if has_gaps and not (rows - rows[0]).equals(places - places[0]):
        raise EndebiasError(
            f"{lines.path} and {data.path} have blank lines in different places, so it is unclear "
            "which prediction is whose. Fill them in, or give both a column of ids."
        )
    return lines


def _comparable(*columns: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A spreadsheet saves 007 as 7. That is the same id, unless a column has both."""
    texts = [as_text(cells) for cells in columns]
    texts = [t.map(typed_text).astype(TEXT) if t.str.startswith("'").any() else t for t in texts]
    bare = [text.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True) for text in texts]
    kept = all(a.nunique() == b.nunique() for a, b in zip(texts, bare, strict=True))
    theirs, ours = bare if kept else texts
    return theirs, ours


def _covers(theirs: pd.Series, ours: pd.Series) -> bool:
    return set(theirs.to_numpy()).issuperset(ours.to_numpy())


def _keys(pairs: list[tuple[pd.Series, pd.Series]]) -> list[pd.Index]:
    """For each side, one text a row from all its columns."""
    sides = zip(*([cells.to_numpy(object) for cells in pair] for pair in pairs), strict=True)
    return [pd.Index(reduce(lambda a, b: a + "\0" + b, side), object) for side in sides]


def _numbers(cells: pd.Series) -> np.ndarray:
    return pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)


def _counts_rows(numbers: np.ndarray) -> bool:
    return any(np.array_equal(numbers, first + np.arange(len(numbers))) for first in (0, 1))
