"""Find the rows that keys were made for. Where there is doubt, no row is chosen."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.data.cells.categories import as_text
from endebias.data.cells.numbers import parse_numbers
from endebias.data.table import TEXT, Table
from endebias.metrics.sample.checks import Ticket
from endebias.review.decisions.hashes import cell_hashes, row_hashes, value_hashes
from endebias.review.decisions.keys import picture_column, picture_hashes
from endebias.review.decisions.twins import AMBIGUOUS, GONE, Review, Twins

ANOTHER_LABEL = 1  # the hash of no row's label
MOST_RELABELLINGS = 10_000


@dataclass(frozen=True)
class Finder:
    """Each method gives a position in `table` for each line, or `GONE` or `AMBIGUOUS`."""

    data: Table
    label_columns: Sequence[str]  # the target, then other annotators and checked classes
    items: np.ndarray  # rows with the same number are labels of one item

    @property
    def table(self) -> Table:
        """Keys rest on what the file says by itself, whatever the options."""
        return self.data.as_written

    def holds(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Whether each row's item has that label. Labels come from `label_hashes`."""
        return pd.MultiIndex.from_arrays([self.items[rows], labels]).isin(self._votes)

    def by_id(self, column: str, ids: pd.Series) -> np.ndarray:
        if self.table.match(column) is None:
            return np.full(len(ids), GONE)
        ours, theirs = as_text(self.table.column(column)), as_text(ids).map(typed_text)
        # A spreadsheet saves 007 as 7. That is the same id, unless the data has both.
        bare, their_bare = (
            text.astype(TEXT).str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)
            for text in (ours, theirs)
        )
        if bare.nunique() == ours.nunique():
            ours, theirs = bare, their_bare
        ours = ours.map(typed_text)
        first = ~pd.DataFrame({"id": ours.to_numpy(), "item": self.items}).duplicated().to_numpy()
        places = _places(ours.where(first & (ours != "").to_numpy(bool), None))
        return np.array([_only(places.get(text, [])) for text in theirs], int)

    def by_picture(self, paths: pd.Series, hashes: pd.Series) -> np.ndarray:
        """The same bytes under the same file name, even in another folder."""
        cells = picture_column(self.table)
        if cells is None:
            return np.full(len(paths), GONE)
        ours = [PureWindowsPath(path).parts for path in cells]  # It takes either slash.
        places = _places(picture_hashes(self.table, cells))
        found = []
        for path, picture in zip(paths, hashes, strict=True):
            theirs, copies = PureWindowsPath(path).parts, places.get(picture, [])
            shared = [_shared_ending(ours[row], theirs) for row in copies]
            longest = max([1, *shared])
            found.append(_only([r for r, n in zip(copies, shared, strict=True) if n == longest]))
        return np.array(found, int)

    def by_cells(self, keys: pd.DataFrame, review: Review, stand_ins: bool) -> np.ndarray:
        """`keys` are split by `KEY`. See `Twins.follow` for `stand_ins`."""
        wanted = np.array([int(text, 16) for text in keys.cells], np.uint64)
        occurrence, size = (keys[n].fillna("1").to_numpy(int) for n in ("occurrence", "twins"))
        hashes, stood = self._hashes_like(wanted), review.stood
        places = _places(hashes.tolist())
        alike = [places.get(value, []) for value in wanted.tolist()]
        found = np.full(len(keys), GONE)
        for line, rows in enumerate(alike):
            if rows:
                intact = occurrence[line] <= size[line] == len(rows)
                found[line] = rows[occurrence[line] - 1] if intact else AMBIGUOUS
        unsure = np.flatnonzero((found < 0) & (stood >= 0) & (stood < len(hashes)))
        if (found == stood)[found >= 0].all() and len(unsure) and len(self.label_columns) > 1:
            same = unsure[self._relabelled(wanted[unsure], hashes, stood[unsure])]
            found[same] = stood[same]
        if (found == stood).all() or (size == 1).all():
            return found
        twins = Twins(
            self.unsealed(review, alike), wanted, occurrence, size, alike, self._labels[0]
        )
        return twins.follow(found, stand_ins)

    def unsealed(self, review: Review, candidates: Sequence[Sequence[int]]) -> Review:
        """A sampled line hides its label, but its ticket tells it among those of some rows."""
        labels = review.labels.copy()
        for line in np.flatnonzero((review.tickets != "") & (labels == 0)).tolist():
            rows, ticket = list(candidates[line]), review.tickets[line]
            given = {
                f"{label:.12g}" if isinstance(label, float) else label: hashed
                for sealed, hashes in self._sealed
                for label, hashed in zip(sealed[rows], hashes[rows], strict=True)
            }
            if Ticket.read(ticket, None):
                fitting = (label for text, label in given.items() if Ticket.read(ticket, text))
                labels[line] = next(fitting, ANOTHER_LABEL)
        return replace(review, labels=labels)

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """How often the target has each of these labels."""
        usual = pd.Series(self._labels[0]).value_counts(normalize=True)
        return usual.reindex(labels, fill_value=0).to_numpy()

    @cached_property
    def _labels(self) -> list[np.ndarray]:
        return [label_hashes(self.table, self.table.cells[name]) for name in self.label_columns]

    @cached_property
    def _votes(self) -> pd.MultiIndex:
        """A quantity's label is written as --decimal had it read."""
        votes = [*self._labels, label_hashes(self.data, self.data.cells[self.label_columns[0]])]
        return pd.MultiIndex.from_arrays([np.tile(self.items, len(votes)), np.concatenate(votes)])

    @cached_property
    def _sealed(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """What a ticket may be sealed with, a class or a value, beside the labels' hashes."""
        columns = [self.data.cells[name] for name in self.label_columns]
        values = parse_numbers(replace(self.data, decimal=self.data.decimal or "."), columns[0])[0]
        texts = [as_text(cells).to_numpy() for cells in columns]
        return [*zip(texts, self._labels, strict=True), (values, self._labels[0])]

    def _hashes_like(self, wanted: np.ndarray) -> np.ndarray:
        """The rows' hashes, without a column that was added since, such as one of notes."""
        table, target = self.table, self.label_columns[0]
        best = hashes = row_hashes(table, [target])
        most = np.isin(wanted, hashes).sum()
        for name in table.cells.columns.drop(target) if most < len(wanted) else []:
            without = hashes - cell_hashes(table, table.cells[name])
            # Any column passes for new where it is empty, so it must be new in every line.
            if (count := np.isin(wanted, without).sum()) > most and count == len(wanted):
                best, most = without, count
        return best

    def _relabelled(self, wanted: np.ndarray, hashes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Whether the rows differ from `wanted` in further labels alone, as in a corrected copy."""
        table = self.table
        classes = pd.concat([as_text(table.cells[name]) for name in self.label_columns]).unique()
        now, possible = np.zeros(len(rows), np.uint64), np.zeros(1, np.uint64)
        for name in self.label_columns[1:]:
            now += cell_hashes(table, table.cells[name])[rows]
            cells = np.unique(cell_hashes(table, pd.Series([*classes, ""], dtype=TEXT, name=name)))
            if len(possible) * len(cells) > MOST_RELABELLINGS:
                return np.zeros(len(rows), bool)
            possible = np.add.outer(possible, cells).ravel()
        return np.isin(wanted - (hashes[rows] - now), possible)


def label_hashes(table: Table, cells: pd.Series) -> np.ndarray:
    """Equal for the spellings of one class or quantity, and 0 for no label."""
    return value_hashes(table, as_text(cells).str.replace(r"(\w)\.$", r"\1", regex=True))


def _places(values: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    places = defaultdict(list)
    for row, value in enumerate(values):
        places[value].append(row)
    return places


def _only(rows: Sequence[int]) -> int:
    return rows[0] if len(rows) == 1 else AMBIGUOUS if rows else GONE


def _shared_ending(one: Sequence[str], other: Sequence[str]) -> int:
    same = [a == b for a, b in zip(reversed(one), reversed(other), strict=False)]
    return [*same, False].index(False)
