"""The scikit-learn regressor."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.crossfit.folds import FOLDS
from endebias.crossfit.learners.choice import learners_for
from endebias.crossfit.learners.wrapped import own_rows
from endebias.data.dataset import Dataset
from endebias.data.estimator import Estimator
from endebias.metrics.by_sample import sample_scores
from endebias.metrics.eval_set import Predictions
from endebias.robust.quantities import doubts, method
from endebias.robust.settings import Settings
from endebias.saved.trained import Trained


class RobustRegressor(RegressorMixin, Estimator):
    """A regressor of the mean, for values of which some are grossly wrong.

    Values are believed. It undoes only slips that are beyond doubt, such as a shifted decimal point
    or a placeholder, and the kinds of error that checks confirm. X is an array, a sparse matrix,
    or a data frame that may hold categories, dates, prose, image paths and gaps.

    Parameters
    ----------
    estimator : None, "auto", "trees" or a scikit-learn regressor
        None is linear. "auto" chooses among linear, boosted trees and their average.
    flips : "auto" or "none"
        "none" says that every value is right.

    Attributes
    ----------
    held_out_ : DataFrame
        Held-out errors with 95% intervals, beside the plain model's: on the values as given, on
        checked rows, and on true values if some checks are a random sample.
    wrong_share_ : Interval or None
        The share of wrong values. Only a random sample of checks gives it.
    learner_ : str
        The name of the learner that was used.
    coef_, intercept_ : array, float
        As in `Ridge`, if that learner is linear.
    p_mislabelled_ : array
        The inferred chance that each training row's value is wrong.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> y = (50 + 5 * X[:, 0] + X[:, 1] ** 2).round(1)
    >>> y[:20] = 9999
    >>> round(RobustRegressor(random_state=0).fit(X, y).predict([[0, 0]])[0].item())
    51
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        flips: Literal["auto", "none"] = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.random_state = random_state
        self.estimator = estimator
        self.flips = flips

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sensitive_features: ArrayLike | None = None,
        *,
        verified: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """The arguments are those of `RobustClassifier.fit`; `verified` holds checked values."""
        known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
        with named_errors():
            settings = Settings(**self.get_params(deep=False))
            dataset = self._dataset(
                X, y, **known, sample_weight=sample_weight, groups=groups, quantity=True
            )
            outcome = learn(dataset, settings)
        if outcome.ambiguous:
            warnings.warn(
                f"{doubts.ambiguity(outcome)} They were believed, as a plain model believes them. "
                "Give their true values as verified, or give flips='none' if all are right.",
                stacklevel=2,
            )
        self._keep(fit := trained(outcome), outcome.design.features.own)
        by_sample = sample_scores(dataset, fit.held_out)
        self.learner_, self.held_out_ = outcome.learner, fit.scores(dataset, by_sample)
        self.wrong_share_ = by_sample and by_sample.wrong_share
        self.p_mislabelled_ = dataset.spread(outcome.wrong, np.nan)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            return self._fit.model(self._features(X))[0]

    @property
    def coef_(self) -> np.ndarray:
        return self._linear()[0][0]

    @property
    def intercept_(self) -> float:
        return float(self._linear()[1][0])

    def _linear(self) -> tuple[np.ndarray, np.ndarray]:
        if not self._fit.model.is_linear:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        return self._over_columns(self._fit.model.weights, self._fit.model.biases)


def learn(dataset: Dataset, settings: Settings) -> method.Outcome:
    """Cautions are raised as warnings. An ambiguity is left to the caller."""
    if settings.cue_policy == "accept" or dataset.cue:
        raise EndebiasError(f"{dataset.target!r} is a quantity, which has no --cue. Give --group.")
    if len(dataset) < FOLDS:
        raise EndebiasError(f"A regression needs {FOLDS} rows, and got {len(dataset)} sample(s).")
    estimator, seed = settings.estimator, settings.seed()
    features = replace(dataset.features, own=own_rows(estimator, dataset.own, dataset.y))
    learners = learners_for(estimator, features, (~dataset.tabular).sum(), 1, seed)
    outcome = method.fit(dataset, features, learners, settings.trusts_labels, seed)
    for caution in doubts.cautions(outcome):
        warnings.warn(caution, stacklevel=3)
    return outcome


def trained(outcome: method.Outcome) -> Trained:
    held_out = {"plain": Predictions(outcome.plain), "robust": Predictions(outcome.held_out)}
    units = outcome.design.folds.unit[outcome.position]
    return Trained("robust", outcome.model, held_out, units, outcome.learner)
