"""A model together with its held-out scores, so that both can be scaled and blended at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Scorer:
    """A linear model, plus `factor` × the scores of `model` if the learner was not linear."""

    weights: np.ndarray
    biases: np.ndarray
    model: Callable[[Any], np.ndarray] | None = None
    factor: float = 0.0

    def __call__(self, X: Any, own: Any = None) -> np.ndarray:
        """Rows × classes. `own` are the same rows as the user's estimator reads them."""
        scores = X @ self.weights.T + self.biases
        if self.model is None:
            return scores
        return scores + self.factor * self.model(X if own is None else own).T


@dataclass(frozen=True)
class Opinion:
    scorer: Scorer
    held_out: np.ndarray  # classes × rows, each from a fit that has not seen the row's fold

    def __add__(self, other: Self) -> Self:
        """At most one of the learners is not linear, so the two share any `model`."""
        a, b = self.scorer, other.scorer
        scorer = Scorer(
            a.weights + b.weights, a.biases + b.biases, a.model or b.model, a.factor + b.factor
        )
        return type(self)(scorer, self.held_out + other.held_out)

    def __mul__(self, factor: float) -> Self:
        a = self.scorer
        model = a.model if factor else None
        scorer = Scorer(factor * a.weights, factor * a.biases, model, factor * a.factor)
        return type(self)(scorer, factor * self.held_out)

    @property
    def spread(self) -> float:
        """The deviation of the scores: in this unit, two opinions can be averaged."""
        return float((self.held_out - self.held_out.mean(axis=0)).std()) + 1e-9

    def shifted(self, biases: np.ndarray) -> Self:
        scorer = replace(self.scorer, biases=self.scorer.biases + biases)
        return type(self)(scorer, self.held_out + biases[:, None])
