"""How alike two rows are: about 1 for a row and itself, and 0 on average."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from endebias.crossfit.design import Design


@dataclass(frozen=True)
class Likeness:
    """The centred cosine of their features, averaged with that of their words if they have any."""

    views: list[Any]

    @classmethod
    def of(cls, design: Design) -> Self:
        return cls(
            [normalize(view) for view in (design.Z, design.features.words) if view is not None]
        )

    def __call__(self, rows: Any, others: np.ndarray) -> np.ndarray:
        return np.mean([_centred(view, rows, others) for view in self.views], axis=0)


def _centred(view: Any, rows: Any, others: np.ndarray) -> np.ndarray:
    a, b, mean = view[rows], view[others], np.ravel(np.asarray(view.mean(axis=0)))
    b = b.toarray() if sparse.issparse(b) and np.prod(b.shape) < 2**24 else b
    products = safe_sparse_dot(a, b.T, dense_output=True) - (a @ mean)[:, None] - b @ mean
    return ((products + mean @ mean) / max(1 - mean @ mean, 1e-6)).astype("f4")
