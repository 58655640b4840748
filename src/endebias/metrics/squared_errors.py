"""For each line of a quantity's table, each model's mean squared error."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.metrics.eval_set import EvalSet
from endebias.metrics.intervals import MeanLoss, effective_rows
from endebias.metrics.sample.checks import Checks

TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class SquaredErrors:
    """The same means, with the errors that come from different sources of chance."""

    by_rows: list[MeanLoss]  # which rows are the test rows
    by_checks: list[MeanLoss] | None  # which rows were checked, if a sample was

    @classmethod
    def of(cls, data: EvalSet, checks: Checks | None) -> Self:
        """By the sample if there is one. Otherwise, unchecked rows' values are believed."""
        predicted = np.array([model.values for model in data.models], float)
        given = (predicted - data.labels) ** 2
        losses = (predicted - checks.labels) ** 2 if checks else given
        parts = [rows for _, rows in data.by_group()]
        if not checks or checks.checked.empty:
            return cls([MeanLoss.of(losses[:, r], *data.weights_and_units(r)) for r in parts], None)
        weights = checks.weights(data)
        others = (weights - 1).clip(0)
        borne_out = ((losses * given) @ others / (given**2 @ others).clip(TINY)).clip(0, 1)
        guesses = borne_out[:, None] * given
        by_checks = [_estimated(losses[:, rows], guesses[:, rows], weights[rows]) for rows in parts]
        means = zip(by_checks, parts, strict=True)
        return cls([_on_other_rows(m, data, losses, weights, rows) for m, rows in means], by_checks)


def _estimated(losses: np.ndarray, guesses: np.ndarray, weights: np.ndarray) -> MeanLoss:
    """The weighted mean of the checked rows (Hájek), with the variance of its sampling.

    The `guesses` are the losses as given, as far as the checks bear them out. They speak for the
    unchecked rows too, as in a regression estimator. The variance takes no credit for that.
    """
    others = (weights - 1).clip(0)  # the unchecked rows that each stands for
    if not others.any():
        return MeanLoss(
            losses.mean(axis=1), np.zeros((len(losses),) * 2), np.inf if weights.all() else 0
        )
    shares, unchecked = others / others.sum(), weights == 0
    unseen = (guesses[:, unchecked].sum(axis=1) + (losses - guesses) @ others).clip(0)
    estimate = (losses[:, ~unchecked].sum(axis=1) + unseen) / len(weights)

    deviations = np.sqrt(weights * others) * (losses - (losses @ shares)[:, None]) / len(weights)
    # A variance that rests on a few large losses has few degrees of freedom (Satterthwaite).
    squares = (deviations / np.abs(deviations).max(axis=1, keepdims=True).clip(TINY)) ** 2
    freedom = 2 * squares.sum(axis=1).clip(1) ** 2 / (squares**2).sum(axis=1).clip(1)
    return MeanLoss(estimate, deviations @ deviations.T, min(*freedom, (others > 0).sum() - 1))


def _on_other_rows(
    mean: MeanLoss, data: EvalSet, losses: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> MeanLoss:
    """The same mean, with the variance that other test rows would give it."""
    ones, units = data.weights_and_units(rows)
    # Wrong values hide how alike a person's losses are, but not how alike the models' gap is.
    hints = [*losses[:, rows], *np.diff(data.opinions[rows, 1:].T, axis=0)]
    worth = min(effective_rows(hint, ones, units) for hint in hints)
    deviations = losses[:, rows] - mean.estimate[:, None]
    covariance = weights[rows] * deviations @ deviations.T / len(rows) / worth
    freedom = min(int(np.count_nonzero(weights[rows])), len(np.unique(units))) - 1
    return MeanLoss(mean.estimate, covariance, max(freedom, 0))
