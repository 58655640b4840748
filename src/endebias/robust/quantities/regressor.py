"""The scikit-learn regressor."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, clone, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.notices import notice
from endebias.crossfit.folds import FOLDS
from endebias.crossfit.learners.wrapped import own_rows
from endebias.crossfit.model import Model
from endebias.data.columns.roles import no_signal_advice
from endebias.data.dataset import Dataset
from endebias.data.estimator import Estimator
from endebias.metrics.eval_set import Predictions
from endebias.robust.learning import MOST_TREE_COLUMNS
from endebias.robust.quantities import claims, learners, method
from endebias.robust.quantities.belief import Rows
from endebias.robust.settings import Settings
from endebias.saved.trained import Trained


class RobustRegressor(RegressorMixin, Estimator):
    """A regressor of the mean, for values of which some are grossly wrong.

    It fits a plain model. Where held-out rows show slips that no long tail explains, such as a
    factor of ten or a placeholder, it undoes those or leaves them out, and fits again. X is an
    array, a sparse matrix, or a data frame that may hold categories, prose, image paths and gaps.

    Parameters
    ----------
    estimator : None, "auto", "trees" or a scikit-learn regressor
        None is linear. "auto" chooses among linear, boosted trees and their average.
    flips : "auto" or "none"
        "none" says that every value is right.

    Attributes
    ----------
    held_out_ : a data frame of held-out scores with 95% intervals, beside the plain model's. They
        are on the values as given, where wrong ones favour the plain model, and on checked rows.
    learner_ : the name of the learner that was used.
    coef_, intercept_ : as in `Ridge`, if that learner is linear.
    p_mislabelled_ : the inferred chance that each training row's value is wrong.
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
            self.outcome_ = outcome = learn(dataset, settings)
        self.learner_, self.held_out_ = outcome.learner, claims.held_out_scores(outcome)
        self.p_mislabelled_ = dataset.spread(outcome.wrong, np.nan)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            features, own = self._features(X).X, None
            if reads := self.outcome_.reads:
                own = self._frame(X) if reads is not pd.Series else pd.Series(X)
            return self.outcome_.predictor(features, own)

    @property
    def coef_(self) -> np.ndarray:
        return self._linear()[0][0]

    @property
    def intercept_(self) -> float:
        return float(self._linear()[1][0])

    def _trained(self) -> Trained:
        return trained(self.outcome_)

    def _linear(self) -> tuple[np.ndarray, np.ndarray]:
        if (predictor := self.outcome_.predictor).model is not None:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        return self._over_columns(*predictor.layer)


def learn(dataset: Dataset, settings: Settings) -> method.Outcome:
    """Cautions are raised as warnings too."""
    if settings.cue_policy == "accept" or dataset.cue:
        raise EndebiasError(f"{dataset.target!r} is a quantity, which has no --cue. Give --group.")
    if len(dataset) < FOLDS:
        raise EndebiasError(f"A regression needs {FOLDS} rows, and got {len(dataset)} sample(s).")
    attribute, names = dataset.attribute_codes()
    rows = Rows(dataset.y, dataset.checked, attribute, dataset.weights / dataset.weights.mean())

    seed, trusted = settings.seed(), settings.flips == "none"
    learner = _learner(settings.estimator, dataset.X.shape[1], seed)
    own = own_rows(settings.estimator, dataset.own, dataset.y)
    outcome = method.fit(dataset.X, own, rows, dataset.groups, learner, trusted, seed)
    advice = no_signal_advice(dataset.roles.inputs)
    for caution in (grave := [*claims.grave_cautions(outcome, advice)]):
        warnings.warn(caution, stacklevel=3)
    for caution in (mild := [] if trusted else [*claims.mild_cautions(outcome)]):
        notice(caution)
    reads = None if own is None else type(own)
    return replace(outcome, group_names=names, cautions=[*grave, *mild], reads=reads)


def trained(outcome: method.Outcome) -> Trained:
    predictor = outcome.predictor
    is_own = hasattr(predictor.model, "get_params")
    trees, own = (None, predictor.model) if is_own else (predictor.model, None)
    held_out = {"plain": Predictions(outcome.plain), "robust": Predictions(outcome.held_out)}
    return Trained(
        "robust",
        Model(*predictor.layer, None, trees, own, predictor.factor),
        held_out,
        outcome.unit,
        outcome.learner,
    )


def _learner(estimator: Any, columns: int, seed: int) -> learners.Learner:
    automatic = learners.either if columns <= MOST_TREE_COLUMNS else learners.linear
    named = {None: learners.linear, "linear": learners.linear, "trees": learners.trees}
    if isinstance(estimator, str | None) and estimator in (*named, "auto"):
        return named.get(estimator, automatic)
    if not hasattr(estimator, "get_params") or is_classifier(estimator):
        raise EndebiasError(
            "estimator must be 'auto', 'linear', 'trees' or a scikit-learn regressor, not "
            f"{estimator!r}."
        )
    unseeded = (k for k, v in estimator.get_params().items() if v is None and "random_st" in k)
    return learners.Wrapped(clone(estimator).set_params(**dict.fromkeys(unseeded, seed)))
