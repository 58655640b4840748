"""Any scikit-learn classifier that gives probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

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
        for part in (design.fold == fold for fold in range(FOLDS)):
            others = Design(design.X[~part], None, design.fold[~part], design.seed)
            model = self.refit(others, Lesson(lesson.mass[:, ~part], lesson.offset[:, ~part]))
            held_out[:, part] = model(design.X[part])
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
            estimator.fit(design.X[rows], labels, sample_weight=mass[labels, rows])
        else:  # Systematic sampling: each class of each row, as often as its weight says.
            marks = np.linspace(0, mass.sum(), mass.shape[1] + 2)[1:-1]
            labels, rows = np.divmod(mass.cumsum().searchsorted(marks), mass.shape[1])
            estimator.fit(design.X[rows], labels)
        return Fitted(estimator, len(mass))
