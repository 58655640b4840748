"""The checked rows: whether they speak for the others, and which model they prefer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from endebias.crossfit.fit import Fit
from endebias.crossfit.target import Target
from endebias.metrics.eval_set import numbered
from endebias.robust.rows import Rows

FEWEST_TO_TEACH, FEWEST_CONFIRMED = 20, 5
CLEARLY = 1.5  # standard errors, by which a model must beat the taught one


@dataclass(frozen=True)
class Checked:
    rows: np.ndarray
    truth: np.ndarray  # classes × those rows
    sampled: bool  # whether some are a random sample

    @classmethod
    def of(cls, checked: np.ndarray, position: np.ndarray, classes: int, sampled: bool) -> Self:
        """Copies of a row have one `position`, and share their checks."""
        rows, place = np.unique(position[checked >= 0], return_inverse=True)
        counts = np.zeros((classes, len(rows)), "f4")
        np.add.at(counts, (checked[checked >= 0], place), 1)
        return cls(rows, counts / counts.sum(axis=0), sampled)

    def can_teach(self, rows: Rows, guess: np.ndarray) -> bool:
        """A list of corrections, or of suspects alone, does not show where labels are right."""
        if not FEWEST_TO_TEACH <= len(self.rows) < len(rows):
            return False
        if len(np.unique(rows.design.folds.fold[self.rows])) < 2:  # Nothing could grade it.
            return False
        labels = rows.labels[self.rows]
        undisputed = guess[:, self.rows].argmax(axis=0) == labels
        confirmed = (undisputed & (self.truth.argmax(axis=0) == labels)).sum()
        return self.sampled or confirmed >= max(FEWEST_CONFIRMED, undisputed.sum() / rows.classes)

    def at_most(self, size: int) -> Self:
        some = np.random.default_rng(0).permutation(len(self.rows))[:size]
        return replace(self, rows=self.rows[some], truth=self.truth[:, some])

    def views(self, rows: Rows) -> np.ndarray:
        """The checks that the final model may see, and then those that each fold's may."""
        return np.vstack([np.ones(len(self.rows), bool), rows.design.folds.trains[:, self.rows]])

    def in_place(self, posteriors: np.ndarray, rows: Rows) -> np.ndarray:
        """A posterior for each view, in which the rows whose checks it sees have their class."""
        seen = self.views(rows)
        found = np.array(np.broadcast_to(posteriors, (len(seen), *posteriors.shape[1:])))
        found[..., self.rows] = np.where(seen[:, None], self.truth, found[..., self.rows])
        return found

    def target(self, rows: Rows, offset: np.ndarray) -> Target:
        """The checked classes, balanced. Other rows have no weight."""
        values, weights = np.zeros_like(rows.shares), np.zeros(len(rows), "f4")
        values[:, self.rows] = self.truth
        weights[self.rows] = _balancing(self.truth.argmax(axis=0))
        return Target(values, weights, offset)

    def choose(self, candidates: Sequence[Fit], rows: Rows) -> Fit:
        """The first, unless another is clearly right more often on the checks.

        Each fold is scored with the choice of the other folds' checks.
        """
        truth, candidates = self.truth.argmax(axis=0), [fit.standardised() for fit in candidates]
        right = np.array([fit.held_out[:, self.rows].argmax(axis=0) == truth for fit in candidates])
        gains = (1.0 * right - right[0]) * _balancing(truth, rows.attribute[self.rows] + 1)

        def best(seen: np.ndarray) -> Fit:
            errors = np.linalg.norm(gains[:, seen], axis=1)
            return candidates[(gains[:, seen].sum(axis=1) - CLEARLY * errors).argmax()]

        final, *by_fold = map(best, self.views(rows))
        return replace(
            final, held_out=rows.design.folds.held_out(np.array([f.held_out for f in by_fold]))
        )


def _balancing(*codes: np.ndarray) -> np.ndarray:
    weights = 1 / np.bincount(cell := numbered(*codes)).clip(FEWEST_CONFIRMED)[cell]
    return weights / weights.mean()
