"""Every way in which features are centred and scaled."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

EMBEDDING_SHARE = 0.05  # no column of an embedding holds more of its variance
MOST_COLUMNS = 200  # of numbers; more are an embedding, whose columns mean nothing alone
FEWEST_COLUMNS, FEWEST_COMPONENTS = 32, 10  # of an embedding
ONE_SCALE = 10  # the ratio of deviations among an embedding's columns, at most
SAMPLE = 2000  # rows


def evenly_spread(variance: np.ndarray) -> bool:
    return bool(variance.max() < EMBEDDING_SHARE * variance.sum())


def is_wide_embedding(values: Any) -> bool:
    """Many columns on one scale. A single wild value among them makes this false."""
    if values.shape[1] <= MOST_COLUMNS:
        return False
    extent = np.asarray(values.max(axis=0), float) - np.asarray(values.min(axis=0), float)
    return evenly_spread(extent**2) and np.quantile(extent, 0.95) < ONE_SCALE * np.median(
        extent[extent > 0]
    )


def is_embedding(values: np.ndarray) -> bool:
    """Whether the columns mean nothing by themselves, as those with units of their own do."""
    if values.shape[1] < FEWEST_COLUMNS or is_wide_embedding(values):
        return values.shape[1] >= FEWEST_COLUMNS or are_components(values)
    sample = values[:: len(values) // SAMPLE + 1]
    distinct = (np.diff(np.sort(sample, axis=0), axis=0) > 0).mean()
    low, high = np.quantile(sample.std(axis=0), [0.05, 0.95])
    return bool(distinct > 0.5 and high < ONE_SCALE * low) or are_components(values)


def are_components(values: np.ndarray) -> bool:
    """Principal components are centred and uncorrelated, and their variances fall in order."""
    if min(values.shape) < FEWEST_COMPONENTS:
        return False
    sample = np.asarray(values[:: len(values) // SAMPLE + 1, :MOST_COLUMNS], float)
    deviation = sample.std(axis=0)
    if not deviation.all() or np.median(abs(sample.mean(axis=0)) / deviation) > 0.3:
        return False
    in_order = np.corrcoef(np.argsort(-deviation), np.arange(len(deviation)))[0, 1] > 0.9
    related = abs(np.corrcoef(sample.T)[np.triu_indices(len(deviation), 1)]).mean()
    return bool(in_order and related < 0.05 + len(sample) ** -0.5)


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
            return cls(mean, np.where(extent > 0, np.sqrt(variance.mean()), np.inf))
        unit = np.maximum(np.sqrt(variance), extent / 10)  # The floor is for a rare indicator.
        sample = values[:: len(values) // SAMPLE + 1]
        measured = (
            (np.diff(np.sort(sample, axis=0), axis=0) > 0).mean(axis=0) > 0.5
            if len(sample) > 1
            else extent < 0
        )
        if are_components(sample[:, measured]):
            unit[measured] = np.sqrt(variance[measured].mean())
        return cls(mean, np.where(extent > 0, unit, np.inf))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """In single precision, with no other copy."""
        scaled = np.subtract(values, self.mean, out=np.empty(values.shape, np.float32))
        return np.divide(scaled, self.unit, out=scaled)

    def restore(self, weights: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The layer that does to unscaled values what the given one does to scaled ones."""
        return weights / self.unit, biases - (weights / self.unit) @ self.mean
