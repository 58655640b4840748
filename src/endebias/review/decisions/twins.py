"""Follow decisions among identical rows, whose order may have changed.

Rows that share their cells and their label are all one, so any of them will do. But in a corrected
copy the reviewed row has lost that label, and a twin that still has it was never reviewed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from endebias.core.notices import counted, notice

GONE, AMBIGUOUS = -1, -2  # in place of a row


@dataclass(frozen=True)
class Review:
    """What each line of a decisions file says of its row. Labels are hashes, and 0 is none."""

    stood: np.ndarray  # its position then, or −1
    labels: np.ndarray
    checked: np.ndarray
    tickets: np.ndarray  # the column `design`

    @property
    def corrected(self) -> np.ndarray:
        return np.where(self.checked == 0, self.labels, self.checked)

    @property
    def changes(self) -> np.ndarray:
        return (self.labels != 0) & (self.labels != self.corrected)


@dataclass(frozen=True)
class Twins:
    """Each line's row was the `number`th of `size` with its cells. Today, `alike` have those."""

    review: Review
    cells: np.ndarray
    number: np.ndarray
    size: np.ndarray
    alike: list[list[int]]
    labels: np.ndarray  # of every row of the data

    def follow(self, found: np.ndarray, stand_ins: bool) -> np.ndarray:
        """A row for each line, from the twin that was `found` by its number.

        If some twins were deleted, the reviewed one may be among them. Only with `stand_ins` does
        another then take its place: that keeps a sample fair, but must correct no label.
        """
        known, stood, deleted = found >= 0, self.review.stood, self._deleted
        shrunk = (found == AMBIGUOUS) & (stand_ins and (deleted >= 0).all())
        settled = known & ((self.size == 1) | (found == stood)[known].all())
        wanted = self.review.labels if stand_ins else self._labels_today(found, known & ~settled)
        settled |= known & (self.labels[found.clip(0)] == wanted)

        expected = stood + (np.interp(stood, *self._shifts(found)) if known.any() else 0)
        rows, taken = found.copy(), set(found[settled])
        moved: dict[tuple[int, int, int], int] = {}  # Two lines may be for one row.
        for line in np.flatnonzero((known | shrunk) & ~settled).tolist():
            if (same := (self.cells[line], self.number[line], wanted[line])) not in moved:
                free = np.setdiff1d(self._holding(line, wanted[line]), list(taken))
                distance = np.abs(free - expected[line])
                moved[same] = free[distance.argmin()] if len(free) else AMBIGUOUS
                taken.add(moved[same])
            rows[line] = moved[same]
        return rows

    def _labels_today(self, found: np.ndarray, unsettled: np.ndarray) -> np.ndarray:
        """The label that each line's row has: the reviewed one, or in a copy the checked one."""
        review, corrected = self.review, self.review.corrected
        is_original, is_copy = self._can_have(review.labels), self._can_have(corrected)
        if is_original and not is_copy:
            # Some may be corrected even so. If rows only went, or only came, the numbers hold.
            steps = np.diff(self._shifts(found)[1])
            in_order = (steps <= 0).all() or (steps >= 0).all()
            done = in_order & (self.labels[found.clip(0)] == corrected)
            return np.where(done, corrected, review.labels)
        done = np.array([len(self._holding(*pair)) > 0 for pair in enumerate(corrected)])
        if is_original and (doubtful := (done & unsettled & review.changes).sum()):
            notice(
                f"For {counted(doubtful, 'decision')}, one of several identical rows has the "
                "checked class already, as in a corrected copy, so no other is corrected."
            )
        return np.where(done, corrected, review.labels)

    def _can_have(self, wanted: np.ndarray) -> bool:
        """Whether each line's row can have that label, or be one that was deleted."""
        lines = pd.DataFrame({"cells": self.cells, "number": self.number, "label": wanted})
        lines = lines[wanted != 0].drop_duplicates(["cells", "number"])
        lines["held"] = [len(self._holding(line, wanted[line])) for line in lines.index]
        lines["deleted"] = self._deleted[lines.index].clip(0)
        lines["short"] = lines.groupby(["cells", "label"]).cumcount() >= lines.held
        groups = lines.groupby("cells")
        return bool((groups.short.sum() <= groups.deleted.max()).all())

    def _shifts(self, found: np.ndarray) -> np.ndarray:
        """Where the rows that were found stood, in order, and how far each has moved."""
        return np.unique(
            np.array([self.review.stood, found - self.review.stood])[:, found >= 0], axis=1
        )

    def _holding(self, line: int, label: int) -> np.ndarray:
        rows = np.array(self.alike[line], int)
        return rows[self.labels[rows] == label]

    @property
    def _deleted(self) -> np.ndarray:
        return self.size - [len(rows) for rows in self.alike]
