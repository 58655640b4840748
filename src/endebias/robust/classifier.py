"""The scikit-learn classifier."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from endebias.core.errors import EndebiasError
from endebias.robust.inference import Inference, cue_shares, infer, infer_nothing
from endebias.robust.space import principal_space

MIN_ROWS, MIN_CLASS_ROWS = 100, 10
MAX_ATTRIBUTE_VALUES = 100


class RobustClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier that stays right on rare groups when labels are noisy.

    It needs no groups, clean rows or noise rate. It infers how labels were flipped, looks for a
    spurious cue, and learns what tells the classes apart beyond that cue. Probabilities treat
    the classes as equally common.

    Attributes
    ----------
    classes_, coef_, intercept_ : as in `LogisticRegression`; prediction needs nothing else.
    flip_rates_ : for each true class, the share of its rows that carry another label.
    posterior_ : rows × classes, the probability of each training row's true class.
    cue_found_ : whether a cue was found or given. If not, only the classes are balanced.
    cue_ : each training row's value of the cue, as a number from 0. All 0 without a cue.
    weights_ : row weights, of mean 1, that balance the cells of true class and cue.
    rarity_ : rows × classes, from 0 to 1: how unusual each row would be in each class.
    """

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sensitive_features: ArrayLike | None = None) -> Self:
        """Learn from noisy labels. `sensitive_features` gives each row's cue, if it is known."""
        try:
            features, targets = validate_data(self, X, y, dtype=[np.float64, np.float32])
            check_classification_targets(targets)
        except ValueError as error:
            raise EndebiasError(str(error)) from error
        self.classes_, labels, counts = np.unique(targets, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise EndebiasError(f"The labels hold one class, {targets[0]}; two or more are needed.")
        attribute = _attribute_codes(sensitive_features, len(labels))

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        space = principal_space(features, rng)
        Z = space.project(features)
        if len(labels) >= MIN_ROWS and counts.min() >= MIN_CLASS_ROWS:
            result = infer(Z, labels, attribute, rng)
        else:
            warnings.warn(
                f"Too few rows to infer label noise or a cue: {len(labels)} in all ({MIN_ROWS} "
                f"needed) and {counts.min()} in class {self.classes_[counts.argmin()]} "
                f"({MIN_CLASS_ROWS} needed). Fitting a plain class-balanced logistic regression.",
                stacklevel=2,
            )
            result = infer_nothing(Z, labels)
        theta = result.theta[1:] - result.theta[:1] if len(counts) == 2 else result.theta
        self.coef_, self.intercept_ = space.restore(theta)
        self._describe_rows(result, labels)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        try:
            features = validate_data(self, X, reset=False)
        except ValueError as error:
            raise EndebiasError(str(error)) from error
        scores = features @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])
        return softmax(scores, axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _describe_rows(self, result: Inference, labels: np.ndarray) -> None:
        taught, posterior = result.noise.posterior, result.posterior
        cue = np.ones((len(labels), 1)) if result.cue is None else result.cue
        kept = np.bincount(labels, taught[labels, np.arange(len(labels))])
        self.flip_rates_ = 1 - (kept + 1e-9) / (taught.sum(axis=1) + 1e-9)
        self.posterior_ = posterior.T
        self.cue_found_ = result.cue is not None
        shares = cue_shares(posterior, cue)
        totals = shares @ cue.T
        # P(true class, value of the cue | row) is `ratio` × `shares` × `cue`.
        ratio = posterior / totals
        self.cue_ = (ratio.T @ shares * cue).argmax(axis=1)
        weights = (ratio * (shares / (shares * (ratio @ cue) + 1) @ cue.T)).sum(axis=0)
        self.weights_ = weights / weights.mean()
        # Without a cue, a row is unusual in a class if its features point to another.
        typicality = shares**2 / shares.max(axis=1, keepdims=True) @ cue.T / totals
        if result.cue is None:
            typicality = result.held_out / result.held_out.max(axis=0)
        self.rarity_ = (1 - typicality.T).clip(0, 1)


def _attribute_codes(sensitive_features: ArrayLike | None, rows: int) -> np.ndarray | None:
    """A number for each combination of values, in sorted order. Missing is a value."""
    if sensitive_features is None:
        return None
    values = np.asarray(sensitive_features, dtype=object)
    if values.ndim not in (1, 2) or len(values) != rows or not values.size:
        raise EndebiasError(
            f"sensitive_features needs a value for each of {rows} rows, not shape {values.shape}."
        )
    table = pd.DataFrame(values)
    codes = table.groupby(list(table.columns), dropna=False).ngroup().to_numpy()
    if codes.max() >= MAX_ATTRIBUTE_VALUES:
        raise EndebiasError(
            f"sensitive_features has {codes.max() + 1} distinct values; at most "
            f"{MAX_ATTRIBUTE_VALUES} can serve as groups. Bin a numeric attribute first."
        )
    return codes if codes.any() else None
