"""The shared learners, as functions of a quantity and its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from endebias.core.layers import Layer
from endebias.crossfit.design import Design
from endebias.crossfit.fit import Fit, best_fit
from endebias.crossfit.learners import wrapped
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.target import Target

TREES = {"num_leaves": 8, "min_data_in_leaf": 20, "lambda_l2": 10.0, "learning_rate": 0.1}
QUICK = {"feature_fraction": 0.5, "max_bin": 63, "force_col_wise": True}
MOST_ROUNDS, PATIENCE = 1000, 15


@dataclass(frozen=True)
class Predictor:
    """A linear part, plus `factor` times what a booster or the user's estimator says."""

    weights: np.ndarray
    bias: float
    model: Any = None
    factor: float = 0.0

    @property
    def layer(self) -> Layer:
        return self.weights[None], np.array([self.bias])

    def __call__(self, X: Any, own: Any = None) -> np.ndarray:
        linear = X @ self.weights + self.bias
        if self.model is None:
            return linear
        return linear + self.factor * np.ravel(self.model.predict(X if own is None else own))


@dataclass(frozen=True)
class Tuned:
    fit: Fit

    @property
    def held_out(self) -> np.ndarray:
        return self.fit.held_out[0]

    def predictor(self) -> Predictor:
        model = self.fit.model()
        return Predictor(
            model.weights[0], model.biases[0], model.trees or model.estimator, model.factor
        )


Learner = Callable[[Design, np.ndarray, np.ndarray], Tuned]


def _best_of(*learners: Any) -> Learner:
    return lambda design, y, weights: Tuned(best_fit(learners, design, Target.quantity(y, weights)))


linear, trees, either = _best_of(Linear()), _best_of(Trees()), _best_of(Linear(), Trees())


def Wrapped(estimator: Any) -> Learner:
    return _best_of(wrapped.Wrapped(estimator, 0))
