"""Find the rows that keys were made for. Where there is doubt, no row is chosen."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.data.cells.categories import as_text
from endebias.data.table import TEXT, Table
from endebias.review.decisions.hashes import cell_hashes, row_hashes, value_hashes
from endebias.review.decisions.keys import picture_column, picture_hashes

GONE, AMBIGUOUS = -1, -2  # in place of a row
MOST_RELABELLINGS = 10_000


@dataclass(frozen=True)
class Finder:
    """Each method gives a position in `table` for each line, or `GONE` or `AMBIGUOUS`."""

    table: Table
    label_columns: Sequence[str]  # the target, then other annotators and checked classes
    items: np.ndarray  # rows with the same number are labels of one item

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

    def by_cells(self, keys: pd.DataFrame, stood: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """`keys` are split by `KEY`. `stood` and `labels` are each row's when it was reviewed."""
        wanted = np.array([int(text, 16) for text in keys.cells], np.uint64)
        occurrence, size = (keys[n].fillna("1").to_numpy(int) for n in ("occurrence", "twins"))
        hashes = self._hashes_like(wanted)
        places = _places(hashes.tolist())
        found = np.full(len(keys), GONE)
        for line, value in enumerate(wanted.tolist()):
            if twins := places.get(value):
                intact = occurrence[line] <= size[line] == len(twins)
                found[line] = twins[occurrence[line] - 1] if intact else AMBIGUOUS
        if (found != stood)[found >= 0].any():
            return self._twins_by_label(found, size > 1, labels, wanted, places)
        unsure = np.flatnonzero((found < 0) & (stood >= 0) & (stood < len(hashes)))
        if len(unsure) and len(self.label_columns) > 1:
            same = unsure[self._relabelled(wanted[unsure], hashes, stood[unsure])]
            found[same] = stood[same]
        return found

    @cached_property
    def _votes(self) -> pd.MultiIndex:
        votes = [label_hashes(self.table, self.table.cells[name]) for name in self.label_columns]
        return pd.MultiIndex.from_arrays([np.tile(self.items, len(votes)), np.concatenate(votes)])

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

    def _twins_by_label(
        self,
        found: np.ndarray,
        is_twin: np.ndarray,
        labels: np.ndarray,
        wanted: np.ndarray,
        places: dict[Hashable, list[int]],
    ) -> np.ndarray:
        """Identical rows may have changed places. Those that share a label too are all one."""
        ours = label_hashes(self.table, self.table.cells[self.label_columns[0]])
        swapped = is_twin & (found >= 0) & (ours[found.clip(0)] != labels)
        taken, moved = set(found[~swapped]), {}
        for line in np.flatnonzero(swapped):
            if (key := (found[line], labels[line])) not in moved:
                alike = (row for row in places[int(wanted[line])] if ours[row] == labels[line])
                moved[key] = next((row for row in alike if row not in taken), AMBIGUOUS)
                taken.add(moved[key])
            found[line] = moved[key]
        return found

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
