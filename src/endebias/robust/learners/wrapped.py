"""Any scikit-learn classifier that gives probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from endebias.inputs.frames import all_numbers, are_texts
from endebias.inputs.notices import notice
from endebias.robust.learners.base import Design, Fit, Lesson
from endebias.robust.rows import FOLDS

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

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    def cross_fit(self, design: Design, lesson: Lesson) -> Fit:
        held_out = np.empty(lesson.mass.shape)
        X = _rows_of(design)
        for part in (design.fold == fold for fold in range(FOLDS)):
            others = Design(_safe_indexing(X, ~part), None, design.fold[~part], design.seed)
            model = self.refit(others, Lesson(lesson.mass[:, ~part], lesson.offset[:, ~part]))
            held_out[:, part] = model(_safe_indexing(X, part))
        return Fit(held_out, self.refit)

    def refit(self, design: Design, lesson: Lesson) -> Fitted:
        """Estimators take no offset, so a row weighs less where the offset favours its class."""
        mass = lesson.mass * np.exp(-lesson.offset)
        mass *= lesson.mass.sum(axis=1, keepdims=True) / (mass.sum(axis=1, keepdims=True) + 1e-12)
        estimator = clone(self.estimator)
        unseeded = (k for k, v in estimator.get_params().items() if v is None and "random_st" in k)
        estimator.set_params(**dict.fromkeys(unseeded, design.seed))
        if has_fit_parameter(estimator, "sample_weight"):
            labels, rows = np.nonzero(mass > mass.sum(axis=0) / (10 * len(mass)))
            estimator.fit(
                _safe_indexing(_rows_of(design), rows), labels, sample_weight=mass[labels, rows]
            )
        else:  # Systematic sampling: each class of each row, as often as its weight says.
            marks = np.linspace(0, mass.sum(), mass.shape[1] + 2)[1:-1]
            labels, rows = np.divmod(mass.cumsum().searchsorted(marks), mass.shape[1])
            estimator.fit(_safe_indexing(_rows_of(design), rows), labels)
        return Fitted(estimator, len(mass))


def _rows_of(design: Design) -> Any:
    return design.X if design.own is None else design.own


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
