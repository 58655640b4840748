"""The principal components in which every fit happens, and the way back to the features."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

MAX_COMPONENTS = 384
MAX_CELLS = 2**25  # rows × columns held as a copy at any one time
FEW_COLUMNS = 32


@dataclass(frozen=True)
class Space:
    """An affine map to uncorrelated coordinates whose variances add up to one."""

    mean: np.ndarray
    axes: np.ndarray

    def project(self, X: np.ndarray) -> np.ndarray:
        batches = gen_batches(len(X), max(MAX_CELLS // 8 // X.shape[1], 1))
        return np.vstack([((X[rows] - self.mean) @ self.axes).astype("f4") for rows in batches])

    def restore(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights and intercepts over the original features that give the scores of `theta`."""
        weights = theta[:, :-1] @ self.axes.T
        return weights, theta[:, -1] - weights @ self.mean


def principal_space(X: np.ndarray, rng: np.random.Generator) -> Space:
    """The leading components of `X`, estimated from a sample of its rows if it is large."""
    size = min(len(X), max(MAX_CELLS // X.shape[1], 4 * MAX_COMPONENTS))
    sample = X[rng.choice(len(X), size, replace=False)].astype(float, copy=False)
    mean, units = sample.mean(axis=0), _units(sample)
    sample -= mean
    sample /= units
    _, lengths, axes = randomized_svd(
        sample.astype("f4"),
        min(MAX_COMPONENTS, *sample.shape),
        n_iter=2,
        random_state=rng.integers(2**32),
    )
    spread = np.linalg.norm(lengths) / np.sqrt(size) or 1.0
    return Space(mean, axes.T / units[:, None] / spread)


def _units(sample: np.ndarray) -> np.ndarray:
    """One unit for an embedding, whose variances mean something; one a column for a table."""
    extent = np.ptp(sample, axis=0)
    deviation = np.where(extent > 0, sample.std(axis=0), 0)
    variance = (deviation / (deviation.max() or 1)) ** 2
    if variance.sum() ** 2 > FEW_COLUMNS * (variance**2).sum():
        return np.full(len(extent), deviation.max())
    # The floor keeps the indicator of a rare category from being blown up.
    return np.where(extent > 0, np.maximum(deviation, extent / 10), np.inf)
