"""The principal components in which linear fits happen, and the way back to the features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from endebias.data.columns.scaling import Scaling

MAX_COMPONENTS, MOST_ROWS = 384, 50_000
MAX_CELLS = 2**25  # rows × columns held as a copy at any one time


@dataclass(frozen=True)
class Space:
    """An affine map to coordinates whose variances add up to one. Sparse rows stay sparse."""

    mean: np.ndarray
    axes: Any

    def project(self, X: Any) -> Any:
        if sparse.issparse(X):
            return sparse.csr_array(X @ self.axes, dtype="f4")
        Z = np.empty((len(X), self.axes.shape[1]), "f4")
        for rows in gen_batches(len(X), max(MAX_CELLS // 8 // X.shape[1], 1)):
            Z[rows] = (X[rows] - self.mean) @ self.axes
        return Z

    def restore(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights and intercepts over the original features that give the scores of `theta`."""
        weights = theta[:, :-1] @ self.axes.T
        return weights, theta[:, -1] - weights @ self.mean


def principal_space(X: Any, rng: np.random.Generator) -> Space:
    """The leading components of `X`, estimated from a sample of its rows if it is large."""
    if sparse.issparse(X):
        length = sparse.linalg.norm(X) / np.sqrt(X.shape[0]) or 1.0
        return Space(np.zeros(X.shape[1]), sparse.eye_array(X.shape[1]) / length)
    size = min(len(X), MOST_ROWS, max(MAX_CELLS // X.shape[1], 4 * MAX_COMPONENTS))
    sample = X[rng.choice(len(X), size, replace=False)]
    scaling = Scaling.by_kind(sample)
    _, lengths, axes = randomized_svd(
        scaling.apply(sample),
        min(MAX_COMPONENTS, *sample.shape),
        n_iter=2,
        random_state=rng.integers(2**32),
    )
    spread = np.linalg.norm(lengths) / np.sqrt(size) or 1.0
    return Space(scaling.mean, axes.T / scaling.unit[:, None] / spread)
