"""The scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.data.estimator import Classifier
from endebias.robust.learning import learn
from endebias.robust.outcome import Outcome
from endebias.robust.settings import Settings


class RobustClassifier(Classifier):
    """A classifier that stays right on rare groups when labels are noisy.

    It fits a balanced model and moves its thresholds towards the weakest group. Labels are
    believed, unless checked rows, further annotators or a strong cue say otherwise. X is an array,
    a sparse matrix, or a data frame that may hold categories, dates, prose, image paths and gaps.

    Parameters
    ----------
    estimator : None, "auto", "trees" or a scikit-learn classifier with `predict_proba`
        None is linear. "auto" chooses among linear, boosted trees and their average.
    cue : "auto", "accept", "off", or a column of X by name or position
        "auto" removes a cue from an embedding if the evidence is strong, and only reports one in a
        table. "accept" removes whatever is found. "off", None and False do not look for one.
    flips : "auto" or "none"
        "none" says that every label is right.

    Attributes
    ----------
    held_out_ : DataFrame
        Held-out scores with 95% intervals, beside the plain model's: on the labels as given, on
        checked rows, and on true labels if some checks are a random sample.
    wrong_share_ : Interval or None
        The share of wrong labels. Only a random sample of checks gives it.
    flip_rates_, flip_range_ : arrays
        For each true class, the share of its rows that carry another label, and its 95% interval.
        Without a random sample the rates are a guess, and the interval is 0 to 1.
    classes_, learner_ : array, str
        The classes, and the name of the learner that was used.
    coef_, intercept_ : arrays
        As in `LogisticRegression`, if that learner is linear. Words are not among the columns.
    posterior_ : array of rows × classes
        A guess at each training row's true class. Like all below, it rests on inference.
    group_flip_rates_, reliability_ : DataFrame, array
        The flip rates for each value of the attribute, and each annotator's share of right labels.
    cue_found_, cue_, cue_column_ : bool, array, column or None
        Whether a cue was given or removed, each row's value of it, and the column that it is.
    weights_ : array
        Row weights, of mean 1, that balance the cells of class and cue.
    rarity_ : array of rows × classes
        From 0 to 1: how unusual each row would be in each class.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = RobustClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        cue: Any = "auto",
        flips: Literal["auto", "none"] = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.random_state = random_state
        self.estimator = estimator
        self.cue = cue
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
        """Learn from noisy labels: one a row, or a column for each annotator, with gaps.

        `sensitive_features` is one or more known attributes, `verified` the checked class of some
        rows, and `groups` the person, site or period whose rows are held out together. Each holds
        None or NaN where it is not known. `verified` may also be the frame from `Audit.to_check`,
        with a column `checked`. A row without a label, or whose `sample_weight` is 0, is left out.
        """
        known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
        with named_errors():
            settings = Settings(**self.get_params(deep=False))
            dataset = self._dataset(
                X, y, **known, sample_weight=sample_weight, groups=groups, cue=settings.cue_column
            )
            self._expose(learn(dataset, settings))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(
        self, X: Any, *, shares: Literal["balanced", "real"] = "balanced"
    ) -> np.ndarray:
        """With the classes equally common, as in `predict`, or as common as they really are."""
        if shares not in ("balanced", "real"):
            raise EndebiasError(f"shares must be 'balanced' or 'real', not {shares!r}.")
        scores = self._scores(X)
        factor, biases = (shares == "real" and self._fit.real_shares) or (1.0, 0.0)
        return softmax(factor * scores + biases, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._scores(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def coef_(self) -> np.ndarray:
        return self._linear()[0]

    @property
    def intercept_(self) -> np.ndarray:
        return self._linear()[1]

    def _linear(self) -> list[np.ndarray]:
        if not (model := self._fit.model).is_linear:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        layer = self._over_columns(model.weights, model.biases)
        return [part[1:] - part[:1] if len(part) == 2 else part for part in layer]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            return self._fit.model(self._features(X)).T

    def _expose(self, outcome: Outcome) -> None:
        """A row that was left out keeps its line, which says nothing about it."""
        dataset, posterior, rates = outcome.dataset, outcome.posterior, outcome.flip_rates
        self._keep(outcome.trained, outcome.design.features.own)
        self.classes_, self.learner_ = outcome.classes, outcome.learner
        self.held_out_, self.reliability_ = outcome.scores, outcome.reliability
        self.wrong_share_ = outcome.by_sample and outcome.by_sample.wrong_share
        self.flip_rates_ = rates.estimate.to_numpy()
        self.flip_range_ = rates[["low", "high"]].to_numpy()
        by_group = [outcome.guessed_rates(part) for part in outcome.values.T]
        names = outcome.group_names if len(outcome.group_names) == len(by_group) > 1 else None
        self.group_flip_rates_ = pd.DataFrame(by_group, index=names, columns=self.classes_)
        self.cue_found_, feature = outcome.balances_cue, outcome.inference.column
        self.cue_column_ = None if feature is None else self._column(feature)

        weights = outcome.balanced_mass.sum(axis=0)
        self.posterior_ = dataset.spread(posterior.T, posterior.mean(axis=1))
        self.cue_ = dataset.spread(outcome.values.argmax(axis=1), 0)
        self.weights_ = dataset.spread(weights / weights.mean(), 0)
        self.rarity_ = dataset.spread(outcome.rarity.T, 0)
