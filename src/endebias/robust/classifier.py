"""The scikit-learn classifier."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.data.dataset import Dataset
from endebias.data.estimator import Classifier
from endebias.robust.learning import learn, trained
from endebias.robust.settings import Settings


class RobustClassifier(Classifier):
    """A classifier that stays right on rare groups when labels are noisy.

    It fits a plain balanced model, and a second one to the classes that it infers. It then moves
    from the first towards the second as far as held-out rows allow. X is an array, a sparse
    matrix, or a data frame that may hold categories, prose, image paths and gaps.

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
    held_out_ : a data frame of held-out scores with 95% intervals, beside the plain model's. They
        are on the labels as given and on checked rows. All the figures below rest on inference.
    classes_, learner_ : the classes, and the name of the learner that was used.
    coef_, intercept_ : as in `LogisticRegression`, if that learner is linear.
    flip_rates_ : for each true class, the share of its rows that carry another label.
    flip_range_ : classes × 2, the lowest and highest such rates that the data allow.
    group_flip_rates_ : a data frame of those rates for each value of the attribute or cue.
    reliability_ : each annotator's share of right labels.
    posterior_ : rows × classes, the probability of each training row's true class.
    cue_found_ : whether a cue was given, or found and removed.
    cue_ : each training row's value of that cue, as a number from 0. All 0 without one.
    cue_column_ : the column that a cue turned out to be, or None.
    weights_ : row weights, of mean 1, that balance the cells of true class and cue.
    rarity_ : rows × classes, from 0 to 1: how unusual each row would be in each class.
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
        None or NaN where it is not known. A row without a label, or whose `sample_weight` is 0,
        is left out.
        """
        known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
        with named_errors():
            settings = Settings(**self.get_params(deep=False))
            dataset = self._dataset(
                X, y, **known, sample_weight=sample_weight, groups=groups, cue=settings.cue_column
            )
            self.outcome_ = learn(dataset, settings)
        self._expose(dataset)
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
        factor, biases = self.outcome_.real_shares if shares == "real" else (1.0, 0.0)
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
        if (scorer := self.outcome_.scorer).model is not None:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        layer = self._over_columns(scorer.weights, scorer.biases)
        return [part[1:] - part[:1] if len(part) == 2 else part for part in layer]

    def _trained(self) -> Any:
        return trained(self.outcome_)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            features, own = self._features(X).X, None
            if reads := self.outcome_.reads:
                own = self._frame(X) if reads is not pd.Series else pd.Series(X)
            return self.outcome_.scorer(features, own)

    def _expose(self, dataset: Dataset) -> None:
        """A row that was left out keeps its line, which says nothing about it."""
        outcome, posterior = self.outcome_, self.outcome_.findings.posterior
        self.classes_, self.learner_ = outcome.classes, outcome.learner
        self.held_out_, self.reliability_ = outcome.held_out, outcome.reliability
        self.flip_rates_, self.flip_range_ = outcome.flip_rates(posterior), outcome.flip_range
        by_group = [outcome.flip_rates(posterior * part) for part in outcome.values.T]
        names = outcome.group_names if len(outcome.group_names) == len(by_group) > 1 else None
        self.group_flip_rates_ = pd.DataFrame(by_group, index=names, columns=self.classes_)
        self.cue_found_, feature = outcome.removed, outcome.cue_column
        self.cue_column_ = None if feature is None else self._column(feature)

        weights = outcome.balanced_mass.sum(axis=0)
        self.posterior_ = dataset.spread(posterior.T, posterior.mean(axis=1))
        self.cue_ = dataset.spread(outcome.values.argmax(axis=1), 0)
        self.weights_ = dataset.spread(weights / weights.mean(), 0)
        self.rarity_ = dataset.spread(outcome.rarity.T, 0)
