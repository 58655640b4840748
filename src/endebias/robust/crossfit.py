"""Models scored on rows that they did not train on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.robust.softmax import Loss, fit_softmax, logits

FOLDS = 5
RIDGES = 10 ** np.arange(-1.5, -7, -0.5)
TIE = 2.0  # a difference in log-likelihood, over all rows, that chance explains


@dataclass(frozen=True)
class Fit:
    ridge: float
    theta: np.ndarray  # trained on all rows: classes × (columns + 1)
    held_out: np.ndarray  # each row's logits from the model that did not see it: classes × rows
    surprise: float  # minus the log-likelihood of the held-out rows


@dataclass(frozen=True)
class Folds:
    """Rows `Z`, the fold of each, and the row weights of one model a fold and one for all rows."""

    Z: np.ndarray
    fold: np.ndarray
    weights: np.ndarray  # models × 1 × rows, adding up to one a model

    @classmethod
    def stratified(cls, Z: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Self:
        fold = np.lexsort((rng.random(len(labels)), labels)).argsort() % FOLDS
        trains = fold != np.arange(FOLDS + 1)[:, None, None]
        return cls(Z, fold, (trains / trains.sum(axis=2, keepdims=True)).astype("f4"))

    def fit(
        self, loss: Loss, offset: np.ndarray, ridge: float, start: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights of all the models, and the held-out logits."""
        if start is None:
            start = np.zeros((FOLDS + 1, len(offset), self.Z.shape[1] + 1))
        theta = fit_softmax(self.Z, loss, offset.astype("f4"), ridge, start)
        return theta, logits(self.Z, theta)[self.fold, :, np.arange(len(self.Z))].T.copy()

    def ridge_path(
        self, loss: Loss, offset: np.ndarray, surprise: Callable[[np.ndarray], float]
    ) -> list[Fit]:
        """Fits from a strong ridge to a weak one, until the held-out `surprise` stops falling."""
        theta, path = None, []
        for ridge in RIDGES:
            theta, held_out = self.fit(loss, offset, ridge, theta)
            path.append(Fit(ridge, theta[-1], held_out, surprise(held_out)))
            values = [fit.surprise for fit in path]
            rising = values[-1] > min(values) + 5 * TIE
            level = len(values) > 3 and values[-1] > values[-4] - TIE
            if rising or level:
                break
        return path
