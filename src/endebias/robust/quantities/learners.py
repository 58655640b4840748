"""Learners of the mean. Each is tuned on held-out rows, and then refitted on all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.utils import _safe_indexing, gen_batches
from sklearn.utils.validation import has_fit_parameter

from endebias.core.layers import Layer
from endebias.crossfit.boosting import import_lightgbm
from endebias.crossfit.space import Space

RIDGES = 10 ** np.arange(1, -7, -0.5)
TREES = {"num_leaves": 8, "min_data_in_leaf": 20, "lambda_l2": 10.0, "learning_rate": 0.1}
QUICK = {"feature_fraction": 0.5, "max_bin": 63, "force_col_wise": True}
MOST_ROWS = 40_000  # for a fold's model to learn from; the final one learns from all
MOST_ROUNDS, PATIENCE = 1000, 15


@dataclass(frozen=True)
class Design:
    """The rows as features (`X`) and principal components (`Z`), and how they are held out."""

    X: Any
    own: Any  # the user's own frame or texts, for the user's own estimator
    space: Space
    Z: Any
    fold: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        own = None if self.own is None else self.own.iloc[rows]
        return replace(self, X=self.X[rows], own=own, Z=self.Z[rows], fold=self.fold[rows])

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        parts = [self.fold == each for each in np.unique(self.fold)]
        step = 1 + len(self.fold) // MOST_ROWS
        return [(np.flatnonzero(~part)[::step], np.flatnonzero(part)) for part in parts]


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
    name: str
    held_out: np.ndarray
    refit: Callable[[Design, np.ndarray, np.ndarray], Predictor]  # on any rows, targets, weights


Learner = Callable[[Design, np.ndarray, np.ndarray], Tuned]


def linear(design: Design, y: np.ndarray, weights: np.ndarray) -> Tuned:
    """Ridge regression."""
    ridges = RIDGES[2:11:2] if sparse.issparse(design.Z) else RIDGES  # Each is then a long solve.
    held_out = np.empty((len(ridges), len(y)))
    for train, test in design.splits:
        theta = _ridges(design.Z[train], y[train], weights[train], ridges)
        held_out[:, test] = (design.Z[test] @ theta[:, :-1].T + theta[:, -1]).T
    best = ((held_out - y) ** 2 @ weights).argmin()

    def refit(design: Design, y: np.ndarray, weights: np.ndarray) -> Predictor:
        found, bias = design.space.restore(_ridges(design.Z, y, weights, ridges[[best]]))
        return Predictor(found[0], bias[0])

    return Tuned("linear", held_out[best], refit)


def _ridges(Z: Any, y: np.ndarray, weights: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """A line of coefficients for each ridge, with the intercept last."""
    shares = (weights + 1e-12) / (weights + 1e-12).sum()
    if sparse.issparse(Z):
        fitted = Ridge(ridges, tol=1e-3).fit(
            Z.astype(float), np.tile(y[:, None], len(ridges)), shares
        )
        return np.column_stack([np.atleast_2d(fitted.coef_), fitted.intercept_])
    mean, centre = shares @ y, np.einsum("i,ij->j", shares, Z)
    products = np.zeros((Z.shape[1] + 1,) * 2)
    for rows in gen_batches(len(y), MOST_ROWS):
        centred = np.column_stack([Z[rows] - centre, y[rows] - mean]) * np.sqrt(shares[rows, None])
        products += centred.T @ centred
    variances, axes = np.linalg.eigh(products[:-1, :-1])
    theta = products[-1, :-1] @ axes / (variances + ridges[:, None]) @ axes.T
    return np.column_stack([theta, mean - theta @ centre])


def trees(design: Design, y: np.ndarray, weights: np.ndarray) -> Tuned:
    """LightGBM. It holds targets in single precision, so they are standardised for it."""
    lightgbm = import_lightgbm()
    settings = TREES | QUICK | {"objective": "l2", "verbose": -1, "deterministic": True}
    mean = np.average(y, weights=weights)
    unit = np.sqrt(np.average((y - mean) ** 2, weights=weights)) or 1.0

    def examples(design: Design, y: np.ndarray, weights: np.ndarray) -> Any:
        return lightgbm.Dataset(design.X, (y - mean) / unit, weight=weights + 1e-12)

    stopping = lightgbm.early_stopping(PATIENCE, verbose=False, min_delta=1e-4)
    found = lightgbm.cv(
        settings, examples(design, y, weights), MOST_ROUNDS, design.splits,
        callbacks=[stopping], return_cvbooster=True,
    )["cvbooster"]  # fmt: skip
    held_out = np.empty(len(y))
    for booster, (_, test) in zip(found.boosters, design.splits, strict=True):
        held_out[test] = mean + unit * booster.predict(design.X[test])
    rounds = found.best_iteration

    def refit(design: Design, y: np.ndarray, weights: np.ndarray) -> Predictor:
        booster = lightgbm.train(settings, examples(design, y, weights), rounds)
        return Predictor(np.zeros(design.X.shape[1]), mean, booster, unit)

    return Tuned("trees", held_out, refit)


def either(design: Design, y: np.ndarray, weights: np.ndarray) -> Tuned:
    """Held-out rows choose among the linear learner, trees and their average."""
    line, forest = linear(design, y, weights), trees(design, y, weights)

    def refit(*rows: Any) -> Predictor:
        a, b = line.refit(*rows), forest.refit(*rows)
        return Predictor(a.weights / 2, (a.bias + b.bias) / 2, b.model, b.factor / 2)

    both = Tuned("linear + trees", (line.held_out + forest.held_out) / 2, refit)
    return min(line, both, forest, key=lambda each: (each.held_out - y) ** 2 @ weights)


@dataclass(frozen=True)
class Wrapped:
    """Any scikit-learn regressor."""

    estimator: Any

    def __call__(self, design: Design, y: np.ndarray, weights: np.ndarray) -> Tuned:
        held_out = np.empty(len(y))
        for train, test in design.splits:
            unseen = design.take(test)
            held_out[test] = self.refit(design.take(train), y[train], weights[train])(
                unseen.X, unseen.own
            )
        return Tuned(type(self.estimator).__name__, held_out, self.refit)

    def refit(self, design: Design, y: np.ndarray, weights: np.ndarray) -> Predictor:
        estimator, X = clone(self.estimator), design.X if design.own is None else design.own
        if has_fit_parameter(estimator, "sample_weight"):
            rows = np.flatnonzero(weights)
            estimator.fit(_safe_indexing(X, rows), y[rows], sample_weight=weights[rows])
        else:  # Systematic sampling: each row, as often as its weight says.
            ends = weights.cumsum()
            rows = ends.searchsorted((np.arange(len(y)) + 0.5) * ends[-1] / len(y))
            estimator.fit(_safe_indexing(X, rows), y[rows])
        return Predictor(np.zeros(design.X.shape[1]), 0.0, estimator, 1.0)
