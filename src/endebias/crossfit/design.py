"""The rows as the learners get them: features, their principal components, and the folds."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from endebias.crossfit.features import Features
from endebias.crossfit.folds import Folds, plan_folds
from endebias.crossfit.space import Space, principal_space


@dataclass(frozen=True)
class Design:
    features: Features
    space: Space
    Z: Any  # `features.X` in that space
    folds: Folds

    @classmethod
    def of(
        cls,
        features: Features,
        strata: np.ndarray,
        groups: np.ndarray | None,
        times: np.ndarray | None,
        rng: np.random.Generator,
    ) -> Self:
        """The arguments are those of `plan_folds`."""
        space = principal_space(features.X, rng)
        Z = space.project(features.X)
        return cls(features, space, Z, plan_folds(features.X, strata, groups, times, rng, Z))

    def __len__(self) -> int:
        return len(self.features)

    def take(self, rows: np.ndarray) -> Self:
        features, folds = self.features.take(rows), self.folds.take(rows)
        return replace(self, features=features, Z=self.Z[rows], folds=folds)
