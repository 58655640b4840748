"""For each line of the table, how many rows each model gets right.

A row's outcome has a bit for each model, which is set if that model is right. A cell is a group's
rows of one true class.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.metrics.eval_set import EVERY, EvalSet, numbered
from endebias.metrics.intervals import DRAWS
from endebias.metrics.sample.checks import Checks
from endebias.metrics.sample.strata import Strata
from endebias.metrics.scores import large_enough

AT_ONCE = 200_000  # draws × strata


@dataclass(frozen=True)
class Tallies:
    """Counts as (groups + 1) × (classes + 1) × outcomes. The last of each, `EVERY`, is the sum."""

    counts: np.ndarray
    draws: np.ndarray | None  # of the counts, where a sample estimates them

    @classmethod
    def of(cls, data: EvalSet, checks: Checks | None, seed: int) -> Self:
        """By the sample if there is one. Otherwise, unchecked rows' labels are believed."""
        strata = Strata(data, checks) if checks and len(checks.checked) else None
        true = (checks.labels if checks else data.labels)[None, :, None]
        counted = checks.known if checks and strata else np.ones(len(data))
        certain = _tally(data, data.groups, data.opinions, true, counted[None, :, None])
        if not strata:
            return cls(_with_sums(certain, certain, certain)[0], None)
        classes, expected = np.arange(len(data.classes))[None, None], strata.expected()[None]
        cells = certain + _tally(data, strata.groups, strata.opinions, classes, expected)
        levels = (0 * strata.groups, strata.groups, numbered(strata.groups, strata.opinions[:, 0]))
        rng = np.random.default_rng([seed, 0])
        draws = (certain + _drawn(data, strata, lines, rng) for lines in levels)
        return cls(_with_sums(cells, cells, cells)[0], _with_sums(*draws))

    def lines(self, grouped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The group and class of each line that has rows: all, then each group and its cells.

        A class that is too thin to score in some group also has a line for all its rows.
        """
        sizes = self.counts.sum(axis=2).round()
        shown = sizes > 0
        if grouped:
            small = shown[:-1, :-1].copy()
            small[shown[:-1, :-1]] = ~large_enough(sizes[:-1, :-1][small])
            shown[EVERY, :-1] &= small.any(axis=0)
        else:
            shown[:-1] = False
        groups, classes = np.argwhere(np.roll(shown, 1, axis=(0, 1))).T - 1
        return groups, classes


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
    data: EvalSet, groups: np.ndarray, opinions: np.ndarray, classes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """From draws × (rows or strata) × some classes, to draws × groups × classes × outcomes."""
    outcomes = sum((classes == answer[:, None]) << bit for bit, answer in enumerate(opinions.T[1:]))
    shape = (len(counts), *data.shape, 2 ** len(data.models))
    place = (np.arange(len(counts))[:, None, None], groups[:, None], classes, outcomes)
    flat = np.ravel_multi_index(place, shape).ravel()
    return np.bincount(flat, counts.ravel(), np.prod(shape)).reshape(shape)


def _drawn(
    data: EvalSet, strata: Strata, lines: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    batch = max(1, AT_ONCE // len(lines))
    batches = (strata.draw(lines, min(batch, DRAWS - done), rng) for done in range(0, DRAWS, batch))
    return np.concatenate([_tally(data, strata.groups, strata.opinions, *b) for b in batches])


def _with_sums(for_all: np.ndarray, for_groups: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Each kind of line comes from draws whose prior suits it."""
    by_class = for_all.sum(axis=1, keepdims=True)
    sums = np.concatenate([for_groups, by_class], axis=1).sum(axis=2, keepdims=True)
    return np.concatenate([np.concatenate([cells, by_class], axis=1), sums], axis=2)
