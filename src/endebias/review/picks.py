"""Which rows to check. Half are a random sample, which grades; the others cover the data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from endebias.crossfit.fit import sample
from endebias.data.dataset import Dataset
from endebias.metrics.by_sample import eval_set, known_checks
from endebias.metrics.eval_set import numbered
from endebias.metrics.sample.checks import next_sample
from endebias.robust.checks.likeness import Likeness
from endebias.robust.outcome import Outcome

POOL = 2000  # rows, among which the covering ones are sought
NOISE = 0.5  # the variance of a check that no other row shares
SAME_CELL = 0.3  # the likeness of two rows that only share a label and a group


@dataclass(frozen=True)
class Picker:
    dataset: Dataset
    predictions: np.ndarray  # held out; they sort the rows into the sample's strata
    choose: Callable[[int, np.ndarray], np.ndarray]  # so many rows, apart from those given
    seed: int

    def __call__(self, budget: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows in the order in which to check them, and each one's ticket in the sample, or ""."""
        data, checks = eval_set(self.dataset, self.predictions), known_checks(self.dataset)
        known, drawn, tickets = checks.known.copy(), np.empty(0, int), list[str]()
        unseen = len(data) - len(np.union1d(np.flatnonzero(known), checks.sampled.row))
        budget = min(budget, (~known).sum())
        size = min(budget // 2, unseen)
        chosen = self.choose(budget - size, np.flatnonzero(known))
        # The sample comes second, so that it stands for just the rows that nobody will check.
        known[chosen] = True
        if size and len(np.union1d(np.flatnonzero(known), checks.sampled.row)) < len(data):
            drawn, tickets = next_sample(data, replace(checks, known=known), size, self.seed)
        turns = zip_longest(((row, "") for row in chosen), zip(drawn, tickets, strict=True))
        picks = [pick for turn in turns for pick in turn if pick]
        return np.array([row for row, _ in picks], int), np.array([t for _, t in picks], object)


def covering(outcome: Outcome, size: int, taken: np.ndarray) -> np.ndarray:
    """The rows whose classes would most lower the weighted variance of a Gaussian process.

    Rows weigh more where their class is in doubt, or their cell is rare.
    """
    posterior, cell = outcome.posterior, numbered(outcome.dataset.y, outcome.values.argmax(axis=1))
    if outcome.taught:
        doubt = 1.05 - posterior.max(axis=0)
    else:  # Labels can be wrong where a model agrees with them, so every row counts.
        doubt = 1.5 - (outcome.chances * posterior).sum(axis=0)
    weights = doubt / np.sqrt(np.bincount(cell)[cell])
    open_rows = np.setdiff1d(np.argsort(outcome.position, kind="stable"), taken, assume_unique=True)
    if size == 0 or not len(open_rows):
        return open_rows[:0]
    some, stand_for = sample(weights[open_rows], POOL)
    pool, earlier = open_rows[some], taken[-POOL // 2 :]
    rows, worth = np.append(pool, earlier), (weights[pool] * stand_for).astype("f4")

    place, new = outcome.position[rows], len(pool)
    kernel = Likeness.of(outcome.design)(place, place)
    kernel[cell[rows, None] == cell[rows]] += SAME_CELL
    shared, known = (
        kernel[new:, :new],
        kernel[new:, new:] + NOISE * np.eye(len(earlier), dtype="f4"),
    )
    left = kernel[:new, :new] - shared.T @ np.linalg.solve(known, shared)
    chosen = pool[_greedy(left, worth, weights[pool], min(size, new // 2))]
    rest = open_rows[np.argsort(-weights[open_rows], kind="stable")]
    return np.append(chosen, rest[~np.isin(rest, chosen)])[:size]


def _greedy(kernel: np.ndarray, worth: np.ndarray, favour: np.ndarray, size: int) -> np.ndarray:
    """Each pick takes a column out of the kernel, as in a pivoted Cholesky factorisation."""
    squares, variance = worth @ kernel**2, kernel.diagonal().copy()
    taken, chosen = np.zeros((size, len(kernel)), "f4"), np.zeros(size, int)
    for step in range(size):
        gain = favour * squares / (variance + NOISE)
        gain[chosen[:step]] = -np.inf
        row, before = gain.argmax(), taken[:step]
        column = (kernel[row] - before[:, row] @ before) / np.sqrt(variance[row] + NOISE)
        pulled = kernel @ (weighted := worth * column) - (before @ weighted) @ before
        squares += column**2 * (weighted @ column) - 2 * column * pulled
        variance -= column**2
        taken[step], chosen[step] = column, row
    return chosen
