"""Every way in which features are centred and scaled."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

EMBEDDING_SHARE = 0.05  # no column of an embedding holds more of its variance
MOST_COLUMNS = 200  # of numbers; more are an embedding, whose columns mean nothing alone


def evenly_spread(variance: np.ndarray) -> bool:
    return bool(variance.max() < EMBEDDING_SHARE * variance.sum())


def is_embedding(values: Any) -> bool:
    """Many columns on one scale. A single wild value among them makes this false."""
    if values.shape[1] <= MOST_COLUMNS:
        return False
    extent = np.asarray(values.max(axis=0), float) - np.asarray(values.min(axis=0), float)
    return evenly_spread(extent**2)


@dataclass(frozen=True)
class Scaling:
    mean: Any  # an array or a tensor, with a value a column
    unit: Any  # the same, or one number for all columns

    @classmethod
    def standard(cls, values: np.ndarray, ddof: int = 0) -> Self:
        """Each column by its own deviation. Missing values are passed over."""
        deviation = np.nanstd(values, axis=0, ddof=ddof)
        return cls(np.nanmean(values, axis=0), np.where(deviation > 0, deviation, 1.0))

    @classmethod
    def shared(cls, values: Any, mean: Any = None) -> Self:
        """One unit for a whole embedding: a unit each would swell its nearly dead columns."""
        mean = values.mean(0) if mean is None else mean
        return cls(mean, (values - mean).std())

    @classmethod
    def by_kind(cls, values: np.ndarray) -> Self:
        """A shared unit if `values` look like an embedding, and one a column if like a table."""
        mean, extent = values.mean(axis=0, dtype=float), np.ptp(values, axis=0)
        variance = values.var(axis=0, mean=mean.astype(values.dtype)[None]).astype(float)
        if evenly_spread(variance):
            unit = np.sqrt(variance.mean())
        else:  # The floor is for a rare category's indicator.
            unit = np.maximum(np.sqrt(variance), extent / 10)
        return cls(mean, np.where(extent > 0, unit, np.inf))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """In single precision, with no other copy."""
        scaled = np.subtract(values, self.mean, out=np.empty(values.shape, np.float32))
        return np.divide(scaled, self.unit, out=scaled)

    def restore(self, weights: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The layer that does to unscaled values what the given one does to scaled ones."""
        return weights / self.unit, biases - (weights / self.unit) @ self.mean
