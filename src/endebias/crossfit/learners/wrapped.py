"""Any scikit-learn regressor, or classifier that gives probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from endebias.core.notices import notice
from endebias.crossfit.design import Design
from endebias.crossfit.fit import Refit
from endebias.crossfit.model import Model
from endebias.crossfit.target import Target
from endebias.data.formats.frames import all_numbers, are_texts


@dataclass(frozen=True)
class Wrapped:
    estimator: Any
    seed: int

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        splits = enumerate(design.folds.splits)
        models = [self.refit(design.take(t), target.in_fold(f).take(t)) for f, (t, _) in splits]
        return models, self.refit

    def refit(self, design: Design, target: Target) -> Model:
        estimator, target = clone(self.estimator), target.as_weights()
        unseeded = (k for k, v in estimator.get_params().items() if v is None and "random_st" in k)
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))

        # A row stands once for each class that it has weight on.
        mass = target.weights[None] if target.is_quantity else target.mass
        if keyword := weight_keyword(estimator):
            row, label = np.nonzero(mass.T)
            weights = {keyword: mass[label, row]}
        else:  # Systematic sampling: each as often as its weight says.
            ends = mass.cumsum(dtype=float)
            marks = (np.arange(len(design)) + 0.5) * ends[-1] / len(design)
            (label, row), weights = np.divmod(ends.searchsorted(marks), len(design)), {}
        y = target.values[0, row] if target.is_quantity else label
        with config_context(enable_metadata_routing=False):
            estimator.fit(_safe_indexing(design.features.estimator_input, row), y, **weights)
        layer = np.zeros((len(mass), design.features.X.shape[1])), np.zeros(len(mass))
        return Model(*layer, estimator=estimator, factor=1.0)


def weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` that takes row weights. A pipeline hands them to its last step."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (keyword := weight_keyword(last)) and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def own_rows(estimator: Any, X: Any, y: np.ndarray) -> pd.DataFrame | pd.Series | None:
    """The user's frame or texts, if `estimator` is theirs and can read them."""
    if not hasattr(estimator, "fit") or not (isinstance(X, pd.DataFrame) or are_texts(X)):
        return None
    if isinstance(X, pd.DataFrame) and all_numbers(X):
        return X
    own = X if isinstance(X, pd.DataFrame) else pd.Series(X)
    try:
        clone(estimator).fit(own, y)
    except (ValueError, TypeError) as error:
        parts = estimator.get_params().values()
        if any(isinstance(part, ColumnTransformer) for part in parts):
            raise  # Among the features, it would pick the wrong columns.
        notice(
            f"{type(estimator).__name__} cannot read X as it is, so it gets the encoded features. "
            f"The cause: {str(error).splitlines()[0][:100]}"
        )
        return None
    return own
