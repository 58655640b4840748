"""What noisy readings say about the precise inputs: their best linear prediction.

This is the arithmetic of regression calibration, for a table's `Calibration` and for the linear
corrections alike. A leading axis of problems lets a simulation solve many at once.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError


@dataclass(frozen=True)
class Expectation:
    """The best linear prediction of each row's precise input, and the covariance of its miss."""

    expected: np.ndarray
    residual: np.ndarray

    def as_classical(self) -> tuple[np.ndarray, np.ndarray]:
        """Readings that equal the precise input plus an uncorrelated error, and its covariance."""
        stretch = _slopes(_covariance(self.expected), self.residual)
        readings = self.expected + _centred(self.expected) @ stretch
        return readings, self.residual + self.residual @ stretch


def from_classical_error(readings: np.ndarray, error: np.ndarray) -> Expectation:
    """For readings that are the precise input plus an error of mean 0 and covariance `error`."""
    observed = _covariance(readings)
    _require_signal(observed, np.broadcast_to(error, observed.shape))
    shrink = _slopes(observed, error)
    return Expectation(readings - _centred(readings) @ shrink, error - error @ shrink)


def from_repeats(readings: np.ndarray) -> Expectation:
    """For unbiased readings (problems, rows, repeats, features) with independent errors."""
    problems, rows, repeats, features = readings.shape
    # Differences from the first reading are exactly zero in a column that has no error.
    apart = readings - readings[:, :, :1]
    scatter = (apart - apart.mean(axis=2, keepdims=True)).reshape(problems, -1, features)
    error_of_one = scatter.mT @ scatter / (rows * (repeats - 1))
    return from_classical_error(readings.mean(axis=2), error_of_one / repeats)


def from_pairs(readings: np.ndarray, noisy: np.ndarray, precise: np.ndarray) -> Expectation:
    """Regress the error on the reading over a few rows that were measured both ways."""
    _, pairs, features = noisy.shape
    if pairs < features + 2:
        raise EndebiasError(
            f"Calibrating {features} columns needs at least {features + 2} rows measured both "
            f"ways; got {pairs}."
        )
    error = noisy - precise
    slope = _slopes(_covariance(noisy), _centred(noisy).mT) @ _centred(error) / (pairs - 1)
    miss = _centred(error) - _centred(noisy) @ slope
    away = readings - noisy.mean(axis=1, keepdims=True)
    expected = readings - error.mean(axis=1, keepdims=True) - away @ slope
    return Expectation(expected, miss.mT @ miss / (pairs - features - 1))


def true_departures(
    seen: np.ndarray, counts: np.ndarray, errors: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """For values of mean 0 and known `covariance`, each `seen` as a mean of `counts` readings."""
    expected = np.zeros(seen.shape)
    for pattern, rows in pd.DataFrame(counts).groupby([*range(len(errors))]).indices.items():
        read = np.flatnonzero(pattern)
        noise = np.diag(errors[read] ** 2 / counts[rows[0], read])
        slopes = _slopes(covariance[np.ix_(read, read)] + noise, covariance[read])
        expected[rows] = seen[np.ix_(rows, read)] @ slopes
    return expected


def normal(covariance: np.ndarray, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Draws of mean 0 along the last axis. The covariance may be singular, or one a problem."""
    scale = _deviations(covariance)
    values, vectors = np.linalg.eigh(_standardised(covariance, scale))
    root = scale[..., None] * vectors * np.sqrt(values.clip(0))[..., None, :]
    return rng.standard_normal(shape) @ root.mT


def _require_signal(observed: np.ndarray, error: np.ndarray) -> None:
    seen, noise = np.linalg.diagonal(observed), np.linalg.diagonal(error)
    signal = (1 - 1e-6) * observed - error
    if (swamped := np.argwhere(np.linalg.diagonal(signal) < 0)).size:
        problem, column = swamped[0]
        raise EndebiasError(
            f"The error variance of column {column} (from 0), {noise[problem, column]:.4g}, is as "
            f"large as its observed variance, {seen[problem, column]:.4g}, which leaves no signal. "
            "Give a variance, not a deviation, in the column's own units, or drop the column."
        )
    if np.linalg.eigvalsh(_standardised(signal, _deviations(observed))).min() < -1e-10:
        raise EndebiasError(
            "The error variance is as large as the observed variance along a combination of "
            "columns. Drop a column that nearly repeats others, add rows, or give the error as a "
            "covariance matrix."
        )


def _centred(values: np.ndarray) -> np.ndarray:
    shifted = values - values[:, :1]  # A constant column becomes exactly zero.
    return shifted - shifted.mean(axis=1, keepdims=True)


def _covariance(values: np.ndarray) -> np.ndarray:
    centred = _centred(values)
    return centred.mT @ centred / (values.shape[1] - 1)


def _deviations(covariance: np.ndarray) -> np.ndarray:
    variances = np.linalg.diagonal(covariance)
    return np.sqrt(np.where(variances > 0, variances, 1))


def _standardised(matrix: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return matrix / scale[..., None] / scale[..., None, :]


def _slopes(covariance: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Of least squares, from the predictors' covariance and their covariance with the targets.

    Which predictors are redundant does not depend on their units.
    """
    scale = _deviations(covariance)
    inverse = np.linalg.pinv(_standardised(covariance, scale), rtol=1e-10, hermitian=True)
    return _standardised(inverse, scale) @ cross
