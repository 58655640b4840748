"""Groups whose labels go against the other groups', as when one site's coding is inverted."""

import numpy as np
from scipy import sparse

from endebias.crossfit.linear import Design
from endebias.crossfit.rows import Rows
from endebias.robust.referee import agreement

BEYOND_CHANCE = 4.0  # standard errors


def opposed_groups(rows: Rows, design: Design) -> tuple[int, ...]:
    """Score each group by how the classes differ within the others, each having one vote.

    A flexible learner would learn the inversion, and find nothing wrong.
    """
    if rows.attribute.max() < 1 or sparse.issparse(design.Z):
        return ()
    member = rows.attribute[:, None] == np.arange(rows.attribute.max() + 1)
    Z, effects = design.Z / (design.Z.std(axis=0) + design.Z.std()), []
    for inside in member.T:
        labels = rows.shares[:, inside]
        centred = labels - labels.sum(axis=1, keepdims=True) / max(inside.sum(), 1)
        effects.append(centred @ Z[inside] / (inside.sum() + 100))
    errors = [
        agreement((sum(effects) - effect) @ Z.T, rows.shares, inside[:, None])[0]
        for effect, inside in zip(effects, member.T, strict=True)
    ]
    return tuple(np.flatnonzero(np.array(errors) < -BEYOND_CHANCE).tolist())
