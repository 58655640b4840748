"""The principal components in which every fit happens, and the way back to the features."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from sklearn.utils import gen_batches

MAX_COMPONENTS = 384
BATCH_ROWS = 4096


@dataclass(frozen=True)
class Space:
    """An affine map to uncorrelated coordinates whose variances add up to one."""

    mean: np.ndarray
    axes: np.ndarray

    def project(self, X: np.ndarray) -> np.ndarray:
        batches = gen_batches(len(X), BATCH_ROWS)
        return np.vstack([(X[rows] - self.mean).astype(np.float32) @ self.axes for rows in batches])

    def restore(self, coef: np.ndarray, intercept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same linear scores as (outputs × features) weights over the original features."""
        weights = (self.axes.astype(float) @ coef).T
        return weights, intercept - weights @ self.mean


def principal_space(X: np.ndarray) -> Space:
    mean = X.mean(axis=0, dtype=float)
    covariance = np.zeros((X.shape[1], X.shape[1]))
    for rows in gen_batches(len(X), BATCH_ROWS):
        centred = (X[rows] - mean).astype(np.float32)
        covariance += centred.T @ centred / len(X)
    first = max(X.shape[1] - MAX_COMPONENTS, 0)
    variances, axes = eigh(covariance.astype(np.float32), subset_by_index=(first, X.shape[1] - 1))
    return Space(mean, axes[:, ::-1] / np.sqrt(variances.sum() or np.float32(1)))
