"""What a learner learns. Arrays are outputs × rows, as NumPy sums over a short last axis slowly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.crossfit.softmax import normalised, soft_label_loss


@dataclass(frozen=True)
class Target:
    values: np.ndarray  # each class's share of each row, or one line for a quantity
    weights: np.ndarray
    offset: np.ndarray  # logits that come free in training, so the model need not learn them
    # For each fold, the target as it would be without what is known of that fold's rows.
    nested: tuple[Self, ...] = ()

    @classmethod
    def quantity(cls, y: np.ndarray, weights: np.ndarray) -> Self:
        return cls(y[None], weights, np.zeros((1, len(y))))

    @classmethod
    def classes(cls, mass: np.ndarray, offset: np.ndarray | None = None) -> Self:
        """`mass` is each row's weight on each class."""
        weights = mass.sum(axis=0)
        offset = np.zeros(mass.shape, "f4") if offset is None else offset.astype("f4")
        shares = (mass / weights.clip(1e-30)).astype("f4")
        return cls(shares, (weights / weights.mean()).astype("f4"), offset)

    @property
    def is_quantity(self) -> bool:
        return len(self.values) == 1

    @property
    def mass(self) -> np.ndarray:
        return self.values * self.weights

    def in_fold(self, fold: int) -> Self:
        return self.nested[fold] if self.nested else self

    def take(self, rows: np.ndarray, stand_for: np.ndarray | float = 1.0) -> Self:
        nested = tuple(each.take(rows, stand_for) for each in self.nested)
        weights = (self.weights[rows] * stand_for).astype(self.weights.dtype)
        return type(self)(self.values[:, rows], weights, self.offset[:, rows], nested)

    def as_weights(self) -> Self:
        """For a learner that takes no offset: what the offset makes likely weighs less."""
        if not self.offset.any():
            return self
        mass = self.mass / normalised(self.offset)[0].clip(1e-3)
        balanced = mass * (self.mass.sum(axis=1) / mass.sum(axis=1).clip(1e-30))[:, None]
        return self.classes(balanced)

    def loss(self, scores: np.ndarray) -> float:
        """Minus the log-likelihood of all rows. A quantity's errors are taken to be Gaussian."""
        if self.is_quantity:
            squares = ((scores[0] - self.values[0]) ** 2) @ self.weights
            return len(self.weights) / 2 * float(np.log(squares + 1e-300))
        return soft_label_loss(self.mass)(scores + self.offset)[0]
