"""Softmax regression over the principal components, with the ridge that held-out rows prefer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np

from endebias.crossfit.folds import plan_folds
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import Loss, fit_softmax, logits
from endebias.crossfit.space import Space, principal_space

RIDGES = 10 ** np.arange(-0.5, -7, -0.5)
TIE = 2.0  # a difference in log-likelihood, over all rows, that chance explains
CLEAR = 5 * TIE  # and one that it does not


@dataclass(frozen=True)
class Design:
    """The rows as principal components (`Z`), and how they are held out."""

    space: Space
    Z: Any
    unit: np.ndarray  # Rows that share one are a person, a site or near copies.
    fold: np.ndarray

    @classmethod
    def of(cls, rows: Rows, rng: np.random.Generator) -> Self:
        space = principal_space(rows.X, rng)
        Z = space.project(rows.X)
        cells = rows.labels * (rows.attribute.max() + 2) + rows.attribute
        folds = plan_folds(rows.X, cells, rows.groups, None, rng, Z)
        return cls(space, Z, folds.unit, folds.fold)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, Z=self.Z[rows], unit=self.unit[rows], fold=self.fold[rows])

    @property
    def trains(self) -> np.ndarray:
        """Folds × rows: whether the model that is scored on a fold may learn from a row."""
        return self.fold != np.arange(self.fold.max() + 1)[:, None]

    def held_out(self, scores: np.ndarray) -> np.ndarray:
        """From folds × classes × rows to each row's scores under its own fold's model."""
        return scores[self.fold, :, np.arange(len(self.fold))].T.copy()


@dataclass(frozen=True)
class Regression:
    """A fit for each fold, at one ridge."""

    ridge: float
    theta: np.ndarray  # folds × classes × (columns + 1)
    held_out: np.ndarray  # classes × rows
    loss: float

    def refit(self, Z: Any, loss: Callable[[np.ndarray], Loss], offset: np.ndarray) -> np.ndarray:
        everyone = _equal_shares(np.ones((1, Z.shape[0]), bool))
        start = self.theta.mean(axis=0, keepdims=True)
        return fit_softmax(Z, loss(everyone), offset, self.ridge, start)[0]

    def nested(
        self, design: Design, loss: Callable[[np.ndarray], Loss], offset: np.ndarray
    ) -> np.ndarray:
        """For each fold, held-out scores of all rows that have not seen that fold either."""
        trains = design.trains
        pairs = list(combinations(range(len(trains)), 2))
        both = _equal_shares(np.array([trains[a] & trains[b] for a, b in pairs]))
        start = np.zeros((len(pairs), *self.theta.shape[1:]))  # Any other start has seen a fold.
        found = logits(design.Z, fit_softmax(design.Z, loss(both), offset, self.ridge, start))
        scores = np.array([self.held_out] * len(trains))
        for (a, b), each in zip(pairs, found, strict=True):
            scores[a][:, ~trains[b]] = each[:, ~trains[b]]
            scores[b][:, ~trains[a]] = each[:, ~trains[a]]
        return scores


def ridge_path(
    design: Design,
    loss: Callable[[np.ndarray], Loss],
    offset: np.ndarray,
    held_out_loss: Callable[[np.ndarray], float],
    ridges: np.ndarray = RIDGES,
) -> list[Regression]:
    """Fits from a strong ridge to a weak one, until the held-out loss stops falling.

    `loss` makes the training loss from the rows' weights, which are models × 1 × rows.
    """
    trains, path = design.trains, []
    theta = np.zeros((len(trains), len(offset), design.Z.shape[1] + 1))
    training_loss = loss(_equal_shares(trains))
    for ridge in ridges:
        theta = fit_softmax(design.Z, training_loss, offset, ridge, theta)
        held_out = design.held_out(logits(design.Z, theta))
        path.append(Regression(ridge, theta, held_out, held_out_loss(held_out)))
        losses = [step.loss for step in path]
        rising = losses[-1] > min(losses) + CLEAR
        level = len(losses) > 3 and losses[-1] > losses[-4] - TIE
        if rising or level:
            break
    return path


def best(path: list[Regression]) -> Regression:
    return min(path, key=lambda step: step.loss)


def _equal_shares(trains: np.ndarray) -> np.ndarray:
    return (trains / trains.sum(axis=1, keepdims=True).clip(1))[:, None].astype("f4")
