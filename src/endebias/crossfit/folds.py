"""The fold plan: a person's rows, near copies and close times are held out together."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse, stats

from endebias.crossfit.copies import units
from endebias.crossfit.space import principal_space

FOLDS = 5
BEYOND_CHANCE = 4.0  # standard errors
DRIFTING = 0.8  # the correlation of a column's neighbouring values in a time series


@dataclass(frozen=True)
class Folds:
    unit: np.ndarray  # Rows that share one are not independent: a person, copies or a period.
    fold: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.unit[rows], self.fold[rows])

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each fold, the rows to train on and the rows to score, as in scikit-learn."""
        return [(np.flatnonzero(train), np.flatnonzero(~train)) for train in self.trains]

    @property
    def trains(self) -> np.ndarray:
        """Folds × rows: whether the model that is scored on a fold may learn from a row."""
        return self.fold != np.unique(self.fold)[:, None]

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """From folds × outputs × rows to each row's outputs under its own fold's model."""
        return by_fold[self.trains.argmin(axis=0), :, np.arange(len(self.fold))].T.copy()


def plan_folds(
    X: Any,
    strata: np.ndarray,
    groups: np.ndarray | None,
    times: np.ndarray | None,
    rng: np.random.Generator,
    Z: Any = None,
) -> Folds:
    """Five folds, each with its share of all `strata`: class codes, or a quantity as floats.

    `groups` numbers each row's person or site, and is below 0 where that is unknown. Without
    groups, the folds are stretches of `times` if the target moves with time. `Z` is `X` in
    principal components, for a caller that has them.
    """
    Z = principal_space(X, rng).project(X) if Z is None else Z
    unit = units(X, Z, groups)
    unit = unit if unit.any() else np.arange(len(unit))
    if quantity := strata.dtype.kind == "f":
        strata = (stats.rankdata(strata, "min") - 1) // (4 * FOLDS)
    times = file_order(X, strata) if times is None else times
    if times is not None and (groups is None or groups.max() < 0) and unit.max() >= FOLDS:
        order = np.lexsort([rng.random(len(unit)), times])
        series = strata[:, None] if quantity else strata[:, None] == np.unique(strata)[:20]
        memory = _memory(series[order].astype(float))
        if memory > 1 and (periods := _by_period(unit, times, memory)).fold.any():
            return periods
    return Folds(unit, _deal(unit, strata, rng))


def file_order(X: Any, strata: np.ndarray) -> np.ndarray | None:
    """Row numbers, as the times of a series that has no dates: most of its columns drift."""
    in_runs = np.count_nonzero(np.diff(strata)) < len(np.unique(strata))
    if sparse.issparse(X) or X.shape[0] < 10 * FOLDS or in_runs or (np.diff(strata) <= 0).all():
        return None
    columns = np.asarray(X[:10_000, :64], float)
    steps = np.diff(columns, axis=0)
    measured = ((steps != 0).mean(axis=0) > 0.5) & (steps.min(axis=0) * steps.max(axis=0) < 0)
    drifting = (steps**2).mean(axis=0) < 2 * (1 - DRIFTING) * columns.var(axis=0)
    return np.arange(len(X)) if 2 * (drifting & measured).sum() > measured.sum() else None


def _memory(series: np.ndarray) -> int:
    """The longest run of rows, in powers of two, whose mean clearly foretells the next run's."""
    memory, length = 1, 1
    while (runs := len(series) // length) >= 2 * FOLDS:
        means = series[: runs * length].reshape(runs, length, -1).mean(axis=1)
        means -= means.mean(axis=0)
        if (means[1:] * means[:-1]).sum() > BEYOND_CHANCE * (means**2).sum() / np.sqrt(runs):
            memory = 2 * length
        length *= 2
    return memory


def _by_period(unit: np.ndarray, times: np.ndarray, memory: int) -> Folds:
    """Each fold is a fifth of the time. It is cut into periods that outlast the `memory`."""
    start = np.full(unit.max() + 1, np.inf)
    np.fmin.at(start, unit, times)
    position = (stats.rankdata(start[unit]) - 1) / len(unit)
    per_fold = max(len(unit) // (FOLDS * 8 * memory), 1)
    period = (position * FOLDS * per_fold).astype(int)
    unit, fold = (np.unique(each, return_inverse=True)[1] for each in (period, period // per_fold))
    return Folds(unit, fold)


def _deal(unit: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Whole units are dealt in turn, stratum by stratum and largest first."""
    _, first, sizes = np.unique(unit, return_index=True, return_counts=True)
    return (np.lexsort((rng.random(len(sizes)), -sizes, strata[first])).argsort() % FOLDS)[unit]
