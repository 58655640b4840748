"""Any scikit-learn classifier that gives probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from endebias.core.notices import notice
from endebias.crossfit.learners import Refit
from endebias.crossfit.rows import Rows
from endebias.data.formats.frames import all_numbers, are_texts

FLOOR = 1e-3  # for a probability: forests and neighbours give exactly 0


@dataclass(frozen=True)
class Fitted:
    estimator: Any
    classes: int

    def __call__(self, X: Any) -> np.ndarray:
        probabilities = np.zeros((self.classes, X.shape[0]))
        probabilities[self.estimator.classes_] = self.estimator.predict_proba(X).T
        return np.log(probabilities + FLOOR)


@dataclass(frozen=True)
class Wrapped:
    estimator: Any
    seed: int

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    def cross_fit(self, rows: Rows, mass: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, Refit]:
        held_out = np.empty(mass.shape)
        for each in range(fold.max() + 1):
            part, others = np.flatnonzero(fold == each), np.flatnonzero(fold != each)
            model = self.refit(rows.take(others), mass[:, others])
            held_out[:, part] = model(_safe_indexing(_readable(rows), part))
        return held_out, self.refit

    def refit(self, rows: Rows, mass: np.ndarray) -> Fitted:
        estimator, X = clone(self.estimator), _readable(rows)
        unseeded = (k for k, v in estimator.get_params().items() if v is None and "random_st" in k)
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        if has_fit_parameter(estimator, "sample_weight"):
            row, labels = np.nonzero(mass.T)
            estimator.fit(_safe_indexing(X, row), labels, sample_weight=mass[labels, row])
        else:  # Systematic sampling: each class of each row, as often as its weight says.
            ends = mass.cumsum(dtype=float)
            marks = np.linspace(0, ends[-1], len(rows) + 2)[1:-1]
            labels, row = np.divmod(ends.searchsorted(marks), len(rows))
            estimator.fit(_safe_indexing(X, row), labels)
        return Fitted(estimator, len(mass))


def _readable(rows: Rows) -> Any:
    return rows.X if rows.own is None else rows.own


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
