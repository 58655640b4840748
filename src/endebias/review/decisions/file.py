"""A decisions file, matched to the rows of a table. What `checked` holds is left to the caller.

Format 2 has the columns `row`, `label`, `checked` and `key`. Format 1 lacks `key`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.core.publishing import current
from endebias.data.cells.categories import as_text, is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.formats.reading import read_table
from endebias.data.table import Table, folded
from endebias.review.decisions.keys import KEY, id_columns
from endebias.review.decisions.matching import Finder, label_hashes
from endebias.review.decisions.twins import AMBIGUOUS, GONE, Review

AUDIT_COLUMNS = ("rarity", "p_mislabelled", "check_order")  # audit.csv can serve as the file
FEWEST_SIGNS = 4  # of lines that together show whether ids mean the same rows


@dataclass(frozen=True)
class Matched:
    lines: Table  # those whose row was found, with every column of the file
    rows: np.ndarray  # each line's position in the data, or its item's number
    lost: Table  # the lines whose row was not
    size: int  # of the data
    column: str = "checked"
    undecided: Table | None = None  # the lines that were dropped, as they decide nothing

    @property
    def checked(self) -> pd.Series:
        return self.lines.column(self.column)

    def spread(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """From a value for each line to one for each row. `fill` stands for no decision."""
        decided = ~pd.isna(values) & (values != fill)
        result = np.full(self.size, fill, values.dtype)
        result[self.rows[decided]] = values[decided]
        if (torn := decided & (result[self.rows] != values)).any():
            problem = "is for a row that is decided twice, and differently."
            raise self.lines.cell_error(self.checked, torn, problem)
        return result


def match_decisions(
    path: Path,
    table: Table,
    target: str,
    identifier: str | None = None,
    undecided: bool = False,
    further_labels: Sequence[str] = (),
    items: np.ndarray | None = None,
) -> Matched:
    """Lines with nothing under `checked` are dropped, unless `undecided`.

    That is for scoring a sample, where an identical row may also stand in for a deleted one.
    With a row for each label, `items` numbers the item of each.
    """
    lines = read_table(current(path), ["checked"])
    if not (lines.match("checked") and (lines.match("key") or lines.match("row"))):
        raise EndebiasError(f"{path} needs the columns row and checked, as the report writes them.")
    names = [str(table.column(name).name) for name in (target, *further_labels)]
    usual = {lines.match(name): name for name in ("row", "label", "checked", "key", "design")}
    lines = replace(lines, cells=lines.cells.rename(columns=usual))
    dropped = _undecided(lines, table, names[0]) & (not undecided)
    lines, empty = (lines.take(np.flatnonzero(mask)) for mask in (~dropped, dropped))
    items = np.arange(len(table)) if items is None else items
    finder = Finder(table, names, items)

    keys = _keys(lines, table)
    rows, keyless = np.full(len(lines), GONE), keys.isna().all(axis=1).to_numpy()
    if not keyless.all():
        keyed = lines.take(np.flatnonzero(~keyless))
        rows[~keyless] = _by_key(keyed, keys[~keyless], finder, stand_ins=undecided)
    if keyless.any():
        rows[keyless] = _without_key(lines.take(np.flatnonzero(keyless)), finder, identifier)
    _report_lost(lines, rows, table.path)
    found, lost = (lines.take(np.flatnonzero(mask)) for mask in (rows >= 0, rows < 0))
    return Matched(found, items[rows[rows >= 0]], lost, items.max() + 1, undecided=empty)


def records(lines: Table | None) -> list[dict[str, str]]:
    columns = {str(name): as_text(cells) for name, cells in lines.cells.items()} if lines else {}
    return [dict(zip(columns, line, strict=True)) for line in zip(*columns.values(), strict=True)]


def _undecided(lines: Table, table: Table, target: str) -> np.ndarray:
    """NA or null is no decision, unless the data has such a class."""
    cells = as_text(lines.column("checked"))
    labels = as_text(table.cells[target])
    classes = labels[~is_missing(labels, table.literal)].unique()
    return is_missing(cells) & ~cells.isin(classes).to_numpy(bool)


def _keys(lines: Table, table: Table) -> pd.DataFrame:
    """The parts of each line's key. Format 1 has none, though the data's id may be named key."""
    cells = as_text(lines.column("key")) if lines.match("key") else pd.Series([""] * len(lines))
    parts = cells.astype(object).str.extract(KEY)
    broken = parts.isna().all(axis=1).to_numpy() & (cells != "").to_numpy(bool)
    if broken.any() and not (broken.all() and table.match("key")):
        raise lines.cell_error(cells, broken, "is not a key as the report writes them.")
    return parts


def _by_key(lines: Table, keys: pd.DataFrame, finder: Finder, stand_ins: bool) -> np.ndarray:
    rows = np.full(len(lines), GONE)
    for column in keys.column.dropna().unique():
        these = (keys.column == column).to_numpy(bool)
        rows[these] = finder.by_id(unquote(column), keys.id[these])
    _doubt_ids(lines, rows, finder)
    if (these := keys.path.notna().to_numpy()).any():
        rows[these] = finder.by_picture(keys.path[these], keys.picture[these])
    if (these := keys.cells.notna().to_numpy()).any():
        review = _review(lines.take(np.flatnonzero(these)))
        rows[these] = finder.by_cells(keys[these], review, stand_ins)
    return rows


def _without_key(lines: Table, finder: Finder, identifier: str | None) -> np.ndarray:
    """By an id or an image's path if the file carries one, and else by position."""
    table, stood = finder.table, _positions(lines)
    if name := _carried(lines, finder, identifier):
        ours, ids = as_text(table.cells[name]), as_text(lines.column(name))
        rows = finder.by_id(name, ids)
        in_place = (stood >= 0) & (stood < len(table))
        in_place[in_place] = ours.to_numpy()[stood[in_place]] == ids.to_numpy()[in_place]
        # An id such as a person's may never have told rows apart.
        if not (in_place.all() and (rows == AMBIGUOUS).any()):
            _doubt_ids(lines, rows, finder)
            return rows
    if (outside := (stood < 0) | (stood >= len(table))).any():
        raise lines.cell_error(lines.column("row"), outside, f"is no labelled row of {table.path}.")
    _check_positions(lines, stood, finder)
    return stood


def _carried(lines: Table, finder: Finder, identifier: str | None) -> str | None:
    """A column of the data that the file has too, and that tells rows apart."""
    table, target = finder.table, finder.label_columns[0]
    shared = [name for name in table.cells if lines.match(name)]
    distinct = [name for name in shared if table.cells[name].is_unique]
    names = dict.fromkeys([*id_columns(table, target, identifier), *distinct])
    reserved = {"row", "label", "checked", *map(folded, [target, *AUDIT_COLUMNS])}
    return next((name for name in names if name in shared and folded(name) not in reserved), None)


def _check_positions(lines: Table, rows: np.ndarray, finder: Finder) -> None:
    """Every row must have the label that it had, or in a corrected copy the checked one."""
    path, then = finder.table.path, _labels(lines, "label")
    hidden = "the file has no labels"
    if then.any():
        as_reviewed = finder.holds(rows, then) | (then == 0)
        if not (as_reviewed.all() or finder.holds(rows, _labels(lines, "checked")).all()):
            problem = (
                f"is not that row's label in {path}. Has the data changed? This file has no keys, "
                "so it needs the data as it was reviewed. Audit that with --decisions, and "
                "download them again."
            )
            raise lines.cell_error(lines.column("label"), ~as_reviewed, problem)
        shifted = (np.clip(rows + step, 0, len(finder.table) - 1) for step in (-1, 1))
        in_runs = any(finder.holds(near, then).mean() > 0.9 for near in shifted)
        hidden = "the labels come in runs" if in_runs else ""
        if not as_reviewed.all():
            hidden = "those rows already have the checked labels"
    doubt = f" As {hidden}, it cannot be known whether rows have moved." if hidden else ""
    notice(
        f"{lines.path} has no keys, so its decisions go by position. They are right only if no "
        f"row of {path} has been added, deleted or sorted since the review.{doubt}"
    )


def _doubt_ids(lines: Table, rows: np.ndarray, finder: Finder) -> None:
    """Other data may have the same ids. Its labels then agree with the file's only by chance."""
    review = finder.unsealed(_review(lines), [[row] * int(row >= 0) for row in rows])
    told, at = (rows >= 0) & (review.labels != 0), rows.clip(0)
    odd = told & ~finder.holds(at, review.labels)
    strange = odd & ~finder.holds(at, review.checked)
    # A second round has the corrected copy's labels, but its own changes still fit the original.
    changes = told & review.changes
    second_round = changes.sum() > FEWEST_SIGNS and not odd[changes].any()
    by_chance = 1 - finder.shares(review.labels) - review.changes * finder.shares(review.checked)
    if strange.sum() >= max(FEWEST_SIGNS, by_chance[told].sum() / 2) and not second_round:
        raise EndebiasError(
            f"{lines.path} seems to be for other data with the same ids as {finder.table.path}: "
            f"{strange.sum():,} of its {told.sum():,} rows have neither the reviewed label nor "
            "the checked one. If they are the same rows, delete its columns label and design."
        )
    if odd.any():
        notice(
            f"{counted(odd.sum(), 'decision')} followed an id to a row with another label than "
            f"was reviewed: {_named(lines, odd, 3)}. That is right if either table is a corrected "
            f"copy. Otherwise, check that the ids of {finder.table.path} mean the same rows."
        )


def _report_lost(lines: Table, rows: np.ndarray, data: Path) -> None:
    reasons = {GONE: "is gone or has changed", AMBIGUOUS: "is ambiguous, as others are like it"}
    told = [
        f"{counted((rows == code).sum(), 'decision')} whose row {reason}: "
        f"{_named(lines, rows == code)}."
        for code, reason in reasons.items()
        if (rows == code).any()
    ]
    if told and (rows < 0).all():
        raise EndebiasError(
            f"{lines.path} fits no row of {data}. Was it made for other data, or have the "
            f"columns changed? It has {' And '.join(told)}"
        )
    for sentence in told:
        notice(f"Left out {sentence}")


def _named(lines: Table, which: np.ndarray, most: int = 20) -> str:
    names = [name for name in ("row", "key") if lines.match(name)]
    if "key" not in names:
        names += [n for n in lines.cells if folded(n) not in ("row", "label", "checked")][:1]
    part = lines.take(np.flatnonzero(which)[:most])
    cells = zip(*(as_text(part.column(name)) for name in names), strict=True)
    each = [
        f"line {line} ({', '.join(f'{n} {listed([c])}' for n, c in zip(names, row, strict=True))})"
        for line, row in zip(part.cells.index, cells, strict=True)
    ]
    more = f" and {which.sum() - most:,} more" if which.sum() > most else ""
    return f"in {lines.path}, {', '.join(each)}{more}"


def _review(lines: Table) -> Review:
    tickets = as_text(lines.column("design")) if lines.match("design") else [""] * len(lines)
    labels, checked = _labels(lines, "label"), _labels(lines, "checked")
    return Review(_positions(lines), labels, checked, np.array(tickets, object))


def _positions(lines: Table) -> np.ndarray:
    """The column `row`, or −1 where it names none."""
    if not lines.match("row"):
        return np.full(len(lines), -1)
    values = numbers(lines, lines.column("row"))
    return np.where((values % 1 == 0) & (np.abs(values) < 1e15), values, -1).astype(int)


def _labels(lines: Table, column: str) -> np.ndarray:
    if not lines.match(column):
        return np.zeros(len(lines), np.uint64)
    return label_hashes(lines, lines.column(column))
