"""For each line of the table, how many rows each model gets right.

A row's outcome has a bit for each model, which is set if that model is right. A cell is a group's
rows of one true class.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.metrics.checks import Checks
from endebias.metrics.exam import Exam, numbered
from endebias.metrics.strata import Strata

DRAWS, AT_ONCE = 1000, 200_000  # the second is draws × strata
EVERY = -1


@dataclass(frozen=True)
class Tallies:
    """Counts as (groups + 1) × (classes + 1) × outcomes. The last of each, `EVERY`, is the sum."""

    counts: np.ndarray
    draws: np.ndarray | None  # of the counts, where a sample estimates them

    @classmethod
    def of(cls, exam: Exam, checks: Checks | None, rng: np.random.Generator) -> Self:
        """By the sample if there is one. Otherwise, unchecked rows' labels are believed."""
        known = checks.known if checks else np.full(len(exam.labels), -1)
        strata = Strata(exam, checks) if checks and len(checks.checked) else None
        true = np.where(known >= 0, known, exam.labels)[None, :, None]
        counted = ((known >= 0) | (strata is None))[None, :, None]
        certain = _tally(exam, exam.groups, exam.opinions, true, counted)
        if not strata:
            return cls(_with_sums(certain, certain, certain)[0], None)
        classes, expected = np.arange(len(exam.classes))[None, None], strata.expected()[None]
        cells = certain + _tally(exam, strata.groups, strata.opinions, classes, expected)
        levels = (0 * strata.groups, strata.groups, numbered(strata.groups, strata.opinions[:, 0]))
        draws = (certain + _drawn(exam, strata, lines, rng) for lines in levels)
        return cls(_with_sums(cells, cells, cells)[0], _with_sums(*draws))

    def lines(self, grouped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The group and class of each line that has rows: all, then each group and its cells."""
        groups, classes = np.indices(self.counts.shape[:2]).reshape(2, -1) - 1
        shown = (groups == EVERY) == (classes == EVERY)
        shown |= grouped & (groups != EVERY)
        shown &= self.counts[groups, classes].sum(axis=1) > 0.5
        return groups[shown], classes[shown]


def accuracies(counts: np.ndarray) -> np.ndarray:
    """From (..., outcomes) to (..., models). NaN where there are no rows."""
    with np.errstate(invalid="ignore"):
        return right(counts) / counts.sum(axis=-1, keepdims=True)


def mean_cost(counts: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Each model's, where a mistake on a row of each class has that cost."""
    by_class = counts[..., EVERY, :-1, :]
    rows = by_class.sum(axis=-1, keepdims=True)
    return costs @ (rows - right(by_class)) / rows.sum(axis=-2)


def right(counts: np.ndarray) -> np.ndarray:
    outcomes = np.arange(counts.shape[-1])
    return counts @ (outcomes[:, None] >> np.arange(len(outcomes) // 2) & 1)


def _tally(
    exam: Exam, groups: np.ndarray, opinions: np.ndarray, classes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """From draws × (rows or strata) × some classes, to draws × groups × classes × outcomes."""
    outcomes = sum((classes == answer[:, None]) << bit for bit, answer in enumerate(opinions.T[1:]))
    shape = (len(counts), *exam.shape, 2 ** len(exam.models))
    place = (np.arange(len(counts))[:, None, None], groups[:, None], classes, outcomes)
    flat = np.ravel_multi_index(place, shape).ravel()
    return np.bincount(flat, counts.ravel(), np.prod(shape)).reshape(shape)


def _drawn(exam: Exam, strata: Strata, lines: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    batch = max(1, AT_ONCE // len(lines))
    batches = (strata.draw(lines, min(batch, DRAWS - done), rng) for done in range(0, DRAWS, batch))
    return np.concatenate([_tally(exam, strata.groups, strata.opinions, *b) for b in batches])


def _with_sums(for_all: np.ndarray, for_groups: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Each kind of line comes from draws whose prior suits it."""
    by_class = for_all.sum(axis=1, keepdims=True)
    sums = np.concatenate([for_groups, by_class], axis=1).sum(axis=2, keepdims=True)
    return np.concatenate([np.concatenate([cells, by_class], axis=1), sums], axis=2)
