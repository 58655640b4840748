"""The scikit-learn classifier."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.inputs.entry import Entry, enter, respelt
from endebias.inputs.featuriser import Encoded, Featuriser
from endebias.inputs.notices import listed
from endebias.robust import arguments, summaries
from endebias.robust.cue.search import Search
from endebias.robust.learners.choice import candidates
from endebias.robust.learners.softmax import calibrate
from endebias.robust.learners.wrapped import own_rows
from endebias.robust.method import FEWEST_IN_CLASS, Method
from endebias.robust.rows import FEWEST_ROWS, Rows


class RobustClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that stays right on rare groups when labels are noisy.

    It infers how labels were flipped, looks for a spurious cue, and learns what tells the classes
    apart beyond that cue. X is an array, a sparse matrix, or a data frame that may hold
    categories, prose, image paths and gaps.

    Parameters
    ----------
    estimator : None, "auto", "trees" or a scikit-learn classifier with `predict_proba`
        None is linear. "auto" chooses between linear and boosted trees by held-out fit.
    cue : "auto", "accept", "off", or a column of X by name or position
        "auto" removes a cue as far as the evidence goes, but leaves one in if it is just a column.
        "accept" removes whatever is found. "off", None and False do not look for one.

    Attributes
    ----------
    classes_, learner_ : the classes, and the name of the learner that was used.
    coef_, intercept_ : as in `LogisticRegression`, if that learner is linear.
    flip_rates_ : for each true class, the share of its rows that carry another label.
    flip_range_ : classes × 2, the lowest and highest such rates that the data allow.
    group_flip_rates_ : a data frame of those rates for each value of the attribute or cue.
    reliability_ : each annotator's share of right labels.
    posterior_ : rows × classes, the probability of each training row's true class.
    cue_found_ : whether a cue was given, or found and removed at least in part.
    cue_ : each training row's value of that cue, as a number from 0. All 0 without one.
    cue_column_ : the column that a cue turned out to be, or None.
    weights_ : row weights, of mean 1, that balance the cells of true class and cue.
    rarity_ : rows × classes, from 0 to 1: how unusual each row would be in each class.
    """

    def __init__(
        self,
        random_state: int | np.random.RandomState | None = None,
        *,
        estimator: Any = None,
        cue: Any = "auto",
    ) -> None:
        self.random_state = random_state
        self.estimator = estimator
        self.cue = cue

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
    ) -> Self:
        """Learn from noisy labels: one a row, or a column for each annotator, with gaps.

        `sensitive_features` is one or more known attributes, and `verified` the checked class of
        some rows. Both hold None or NaN where they are not known. A row without a label, or whose
        `sample_weight` is 0, is left out.
        """
        known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
        with named_errors():
            self._learn(entry := enter(X, y, **known, sample_weight=sample_weight))
        # A row that was left out keeps its line, which says nothing about it.
        self.posterior_ = entry.spread(self.posterior_, self.posterior_.mean(axis=0))
        self.cue_, self.weights_ = entry.spread(self.cue_, 0), entry.spread(self.weights_, 0)
        self.rarity_ = entry.spread(self.rarity_, 0)
        return self

    def _learn(self, entry: Entry) -> Encoded:
        """The attributes then have a line for each of the entry's rows."""
        self.classes_, votes = arguments.label_codes(entry)
        checked = arguments.checked_codes(entry, self.classes_)
        attribute, names = arguments.attribute_codes(self._attributes(entry), len(votes))
        labels, self._featuriser = arguments.first_votes(votes), Featuriser(self)
        encoded = self._featuriser.fit(entry.X, labels, entry.rows)
        method = self._method(encoded.shape[1])
        own = own_rows(self.estimator, entry.X, labels)
        self._own_kind = None if own is None else type(own)
        rows = Rows(
            encoded.features, votes, checked, attribute, entry.weights, len(self.classes_), own
        )
        distinct, position = rows.distinct()
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        result = method.fit(distinct, rng)

        self._result = replace(result, findings=result.findings.take(position))
        self._rows, self._group_names = replace(rows, X=None, own=None), names
        self._cautions = self._caution(len(distinct))
        for caution in self._cautions:
            warnings.warn(caution, stacklevel=3)
        self._expose()
        return encoded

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
        factor, biases = self._real_shares if shares == "real" else (1.0, 0.0)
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
        if (scorer := self._result.scorer).model is not None:
            raise AttributeError(f"The learner is {self.learner_}, which has no coefficients.")
        layer = self._featuriser.over_columns(scorer.weights, scorer.biases)
        return [part[1:] - part[:1] if len(part) == 2 else part for part in layer]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "learner_")
        with named_errors():
            features, own = self._featuriser.transform(X), None
            if self._own_kind:
                own = self._featuriser.frame(X) if self._own_kind is not pd.Series else pd.Series(X)
            return self._result.scorer(features, own)

    def _attributes(self, entry: Entry) -> np.ndarray | None:
        """A column named as the cue joins the attributes, and stays an input."""
        X, given = entry.X, entry.attributes
        if self.cue in ("auto", "accept", "off", None) or isinstance(self.cue, bool):
            return given
        if isinstance(X, pd.DataFrame) and self.cue in X:
            cells = X[self.cue].to_numpy(object)
        elif isinstance(self.cue, int | np.integer) and 0 <= self.cue < X.shape[1]:
            X = X.tocsr() if sparse.issparse(X) else np.asarray(X)
            cells = X[:, [self.cue]].toarray() if sparse.issparse(X) else X[:, self.cue]
        else:
            raise EndebiasError(
                f"cue must be 'auto', 'accept', 'off' or a column, not {self.cue!r}."
            )
        cells = respelt(cells.ravel().astype(object), str(self.cue))[:, None]
        return cells if given is None else np.hstack([given, cells])

    def _method(self, columns: int) -> Method:
        learners = candidates(self.estimator, columns, len(self.classes_))
        if self.cue in ("off", None) or self.cue is False:
            return Method(learners, cue=None, hedge=None)
        return Method(learners, cue=Search(accept=self.cue == "accept"))

    def _caution(self, rows: int) -> list[str]:
        judged, small = self._result.judged, self._rows.shares.sum(axis=1) < FEWEST_IN_CLASS
        if rows < FEWEST_ROWS:
            return [
                f"Too few rows to infer label noise or a cue: {rows}, and {FEWEST_ROWS} are "
                "needed. Fitting a plain class-balanced logistic regression."
            ]
        if not judged.any() and not small.all():
            return [
                "The inputs do not predict the label on held-out rows, so no label can be judged, "
                "and the model is no better than a guess. Is an informative column missing?"
            ]
        if not judged.all():
            return [
                f"Too few rows to judge the labels of {listed(self.classes_[~judged].tolist())}: "
                f"a class needs {FEWEST_IN_CLASS} different rows. Those labels are believed."
            ]
        return []

    def _expose(self) -> None:
        result, rows = self._result, self._rows
        findings, cue = result.findings, summaries.removed(result.findings)
        self.learner_, self.posterior_ = result.learner, findings.posterior.T
        self.flip_rates_ = summaries.flip_rates(findings.posterior, rows)
        self.flip_range_ = (self.flip_rates_[:, None] + result.margins.T * [-1, 1]).clip(0, 1)
        self.reliability_ = summaries.reliability(findings.posterior, rows)
        values = cue.values(findings.posterior)
        self.cue_found_, self.cue_ = cue is findings.cue, values.argmax(axis=1)
        by_group = [summaries.flip_rates(findings.posterior * part, rows) for part in values.T]
        names = self._group_names if len(self._group_names) > 1 else None
        self.group_flip_rates_ = pd.DataFrame(by_group, index=names, columns=self.classes_)
        weights = summaries.balanced_mass(findings.posterior, cue).sum(axis=0)
        self.weights_, self.rarity_ = weights / weights.mean(), summaries.rarity(findings).T
        self._real_shares = 1.0, np.log(findings.posterior @ rows.weights + 1e-9)
        if result.judged.any():
            self._real_shares = calibrate(findings.held_out, findings.posterior * rows.weights)[:2]

        column = result.cue_column
        self.cue_column_: Any = None if column is None else self._featuriser.column(column)
