"""Groups whose labels go against the other groups', as when one site's coding is inverted."""

import numpy as np
from scipy import sparse

from endebias.crossfit.folds import BEYOND_CHANCE
from endebias.robust.rows import Rows


def opposed_groups(rows: Rows) -> tuple[int, ...]:
    """Score each group by how the classes differ within the others, each having one vote.

    A flexible learner would learn the inversion, and find nothing wrong.
    """
    design = rows.design
    if rows.attribute.max() < 1 or sparse.issparse(design.Z):
        return ()
    member = rows.attribute[:, None] == np.arange(rows.attribute.max() + 1)
    Z, effects = design.Z / (design.Z.std(axis=0) + design.Z.std()), []
    for inside in member.T:
        labels = rows.shares[:, inside]
        centred = labels - labels.sum(axis=1, keepdims=True) / max(inside.sum(), 1)
        effects.append(centred @ Z[inside] / (inside.sum() + 100))
    errors = [
        _agreement((sum(effects) - effect) @ Z[inside].T, rows.shares[:, inside])
        for effect, inside in zip(effects, member.T, strict=True)
    ]
    return tuple(np.flatnonzero(np.array(errors) < -BEYOND_CHANCE).tolist())


def _agreement(scores: np.ndarray, labels: np.ndarray) -> float:
    """Their covariance, in standard errors."""
    a, b = (v - v.sum(axis=1, keepdims=True) / max(v.shape[1], 1) for v in (scores, labels))
    products = (a * b).sum(axis=0)
    return products.sum() / (np.linalg.norm(products) + 1e-12)
