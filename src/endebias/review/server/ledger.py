"""The decisions file of a review in progress. A decision is on disk before it counts."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import csv_text
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic
from endebias.data.table import folded
from endebias.review.checked_file import CheckedFile
from endebias.review.decisions.file import records
from endebias.review.page.rows import Rows, texts

COLUMNS = ("row", "label", "checked", "key")

Line = dict[str, str]


class Ledger:
    """One line for each decided row, in the order of the decisions."""

    def __init__(self, path: Path, rows: Rows) -> None:
        self.path, self._rows = path, rows
        self._labels, self._stamp = rows.texts(rows.labels), _stamp(path)
        self.lines: dict[int, Line] = {}
        self._others: list[Line] = []  # that are undecided, or fit no row of the data

    def adopt(self, file: CheckedFile) -> int:
        """Take in its decisions on rows that have none yet, and count them. Notes are kept."""
        if not (matched := file.decisions):
            return 0
        dataset, before = file.dataset, len(self.lines)
        checked = (
            self._rows.texts(dataset.checked)
            if dataset.classes is None
            else dataset.classes[dataset.checked]
        )
        places = pd.Index(self._rows.positions).get_indexer(file.positions[matched.rows])
        own = pd.Index(dataset.rows).get_indexer(matched.rows)
        for row, place, line in zip(places.tolist(), own, records(matched.lines), strict=True):
            if row < 0:
                self._others.append(line)
            elif row not in self.lines:
                self.lines[row] = line | self._line(row, checked[place])
        self._others += records(matched.lost) + records(matched.undecided)
        unique = {
            frozenset(item for item in line.items() if item[1]): line for line in self._others
        }
        self._others = list(unique.values())
        self._write(self.lines)
        return len(self.lines) - before

    def record(self, row: int, checked: str, ticket: str) -> None:
        """Nothing under `checked` withdraws the decision."""
        lines = dict(self.lines)
        if checked:
            design = {"design": ticket} if ticket else {}
            lines[row] = design | lines.get(row, {}) | self._line(row, checked)
        else:
            lines.pop(row, None)
        self._write(lines)
        self.lines = lines

    @property
    def checked(self) -> dict[int, str]:
        return {row: line["checked"] for row, line in self.lines.items()}

    def _write(self, lines: Mapping[int, Line]) -> None:
        if _stamp(self.path) not in (self._stamp, None):
            raise EndebiasError(
                f"Another program has changed {self.path}. Run endebias review again to read it."
            )
        frame = pd.DataFrame([*lines.values(), *self._others]).fillna("")
        if frame.empty:
            self.path.unlink(missing_ok=True)
        else:
            first = [name for name in COLUMNS if name in frame]
            text = csv_text(frame[[*first, *frame.columns.drop(first)]])
            with atomic(self.path) as draft, draft.open("wb") as file:
                file.write(text.encode("utf-8-sig"))
                file.flush()
                os.fsync(file.fileno())
        self._stamp = _stamp(self.path)

    def _line(self, row: int, checked: str) -> Line:
        rows = self._rows
        position, key = (str(np.asarray(part)[row]) for part in (rows.positions, rows.keys))
        line = dict(zip(COLUMNS, (position, self._labels[row], checked, key), strict=True))
        if rows.identifier and folded(rows.identifier) not in (*COLUMNS, "design"):
            line[rows.identifier] = texts(rows.table.cells[rows.identifier].iloc[[row]])[0]
        return line


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
