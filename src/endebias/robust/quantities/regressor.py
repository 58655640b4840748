"""The scikit-learn regressor."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.notices import notice
from endebias.crossfit.folds import FOLDS
from endebias.crossfit.learners.wrapped import own_rows
from endebias.data.cells.numbers import LARGEST
from endebias.data.columns.roles import no_signal_advice
from endebias.data.entry import Entry, enter
from endebias.data.featuriser import Encoded, Featuriser
from endebias.robust import arguments
from endebias.robust.learning import MOST_TREE_COLUMNS
from endebias.robust.quantities import claims, learners, method
from endebias.robust.quantities.belief import Rows


class RobustRegressor(RegressorMixin, BaseEstimator):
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
        random_state: int | np.random.RandomState | None = None,
        *,
        estimator: Any = None,
        flips: Literal["auto", "none"] = "auto",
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
            entry = enter(X, y, **known, sample_weight=sample_weight, groups=groups, quantity=True)
            learn(self, entry)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            features, own = self._featuriser.transform(X), None
            if self._reads:
                own = self._featuriser.frame(X) if self._reads is not pd.Series else pd.Series(X)
            return self.outcome_.predictor(features, own)

    @property
    def coef_(self) -> np.ndarray:
        return self._linear()[0][0]

    @property
    def intercept_(self) -> float:
        return float(self._linear()[1][0])

    def _linear(self) -> tuple[np.ndarray, np.ndarray]:
        if (predictor := self.outcome_.predictor).model is not None:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        return self._featuriser.over_columns(*predictor.layer)


def learn(model: RobustRegressor, entry: Entry) -> Encoded:
    """Fit the `model`. The audit comes this way too."""
    if model.flips not in ("auto", "none"):
        raise EndebiasError(f"flips must be 'auto' or 'none', not {model.flips!r}.")
    y = _values(entry.y[:, 0], "y")
    assert_all_finite(y, input_name="y")
    attribute, names = arguments.attribute_codes(entry.attributes, len(y))
    rows = Rows(y, _checked(entry, y), attribute, entry.weights / entry.weights.mean())
    model._featuriser = Featuriser(model)
    encoded = model._featuriser.fit(entry.X, None, entry.rows)
    if len(y) < FOLDS:
        raise EndebiasError(f"A regression needs {FOLDS} rows, and got {len(y)} sample(s).")

    seed = check_random_state(model.random_state).randint(2**31 - 1)
    learner = _learner(model.estimator, encoded.shape[1], seed)
    groups, own = arguments.group_codes(entry, encoded), own_rows(model.estimator, entry.X, y)
    outcome = method.fit(encoded.features, own, rows, groups, learner, model.flips == "none", seed)
    for caution in (grave := [*claims.grave_cautions(outcome, no_signal_advice(encoded.inputs))]):
        warnings.warn(caution, stacklevel=3)
    for caution in (mild := [] if model.flips == "none" else [*claims.mild_cautions(outcome)]):
        notice(caution)

    model.outcome_ = replace(outcome, group_names=names, cautions=[*grave, *mild])
    model.learner_, model._reads = outcome.learner, None if own is None else type(own)
    model.held_out_ = claims.held_out_scores(outcome)
    model.p_mislabelled_ = entry.spread(outcome.wrong, np.nan)
    return encoded


def _values(given: np.ndarray, name: str) -> np.ndarray:
    try:
        values = pd.Series(given).astype("Float64").to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise EndebiasError(
            f"{name} needs numbers, and None where there is none: {error}"
        ) from error
    if (np.abs(values) > LARGEST).any():
        raise EndebiasError(f"{name} holds infinity, or a number beyond {LARGEST:g}.")
    return values


def _checked(entry: Entry, y: np.ndarray) -> np.ndarray:
    if entry.verified is None:
        return np.full(len(y), np.nan)
    checked = _values(entry.verified, "verified")
    marked = checked == 1
    only_marks = np.isin(checked[~np.isnan(checked)], (0, 1)).all() and marked.sum() >= FOLDS
    if entry.verified.dtype == bool or (only_marks and (y[marked] != 1).mean() > 0.5):
        raise EndebiasError("verified takes each checked row's value, not a mask of those rows.")
    return checked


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
