"""A fitted model. Models can be scaled and added, which blends their scores."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import gen_batches

from endebias.crossfit.features import Features

BATCH = 20_000  # rows, which are copied in double precision
LEAST_PROBABILITY = 1e-3  # Forests and neighbours give exactly 0.


@dataclass(frozen=True)
class Model:
    """Linear in the features and the words, plus `factor` × trees or the user's estimator."""

    weights: np.ndarray  # outputs × columns
    biases: np.ndarray
    word_weights: np.ndarray | None = None  # outputs × words
    trees: Any = None  # a LightGBM booster. Of two classes, it scores only the second.
    estimator: Any = None
    factor: float = 0.0

    @property
    def is_linear(self) -> bool:
        return self.trees is None and self.estimator is None

    def __call__(self, features: Features) -> np.ndarray:
        """Outputs × rows: each class's logit, or the quantity."""
        batches = gen_batches(len(features), BATCH)
        scores = np.vstack([features.X[rows] @ self.weights.T for rows in batches]) + self.biases
        if self.word_weights is not None:
            scores += features.words @ self.word_weights.T
        if self.trees is not None:
            raw = self.trees.predict(features.tree_input, raw_score=True).reshape(len(scores), -1)
            scores[:, -raw.shape[1] :] += self.factor * raw
        if self.estimator is not None:
            scores += self.factor * self._estimated(features.estimator_input)
        return np.ascontiguousarray(scores.T)

    def _estimated(self, X: Any) -> np.ndarray:
        if len(self.biases) == 1:
            return np.reshape(self.estimator.predict(X), (-1, 1))
        probabilities = np.zeros((X.shape[0], len(self.biases)))
        probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(X)
        return np.log(probabilities + LEAST_PROBABILITY)

    def __add__(self, other: Self) -> Self:
        assert self.is_linear or other.is_linear, "A model holds one part that is not linear."
        words = [each.word_weights for each in (self, other) if each.word_weights is not None]
        return replace(
            other if self.is_linear else self,
            weights=self.weights + other.weights,
            biases=self.biases + other.biases,
            word_weights=np.sum(words, axis=0) if words else None,
        )

    def __mul__(self, factor: float) -> Self:
        return replace(
            self,
            weights=factor * self.weights,
            biases=factor * self.biases,
            word_weights=None if self.word_weights is None else factor * self.word_weights,
            factor=factor * self.factor,
        )
