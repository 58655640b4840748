"""The corrections as one scikit-learn estimator."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from endebias.core.errors import EndebiasError, unknown
from endebias.input_noise.expectation import Expectation, from_pairs, from_repeats
from endebias.input_noise.linear.corrections import FOLDS, simex, weighted_pooling
from endebias.input_noise.linear.solver import Rows, Solver
from endebias.input_noise.noise import NoiseModel

METHODS = ("auto", "naive", "precise", "pooled", "weighted", "calibration", "simex")
LOG_ODDS_PER_UNIT = {"logistic": 1, "exponential": 2}


class InputNoiseClassifier(ClassifierMixin, BaseEstimator):
    """A linear binary classifier that learns from noisy inputs to predict from precise ones.

    If the inputs at prediction time are as noisy as those in training, use `method="naive"`:
    a correction would do worse there.

    Parameters
    ----------
    method : str
        "naive" ignores the error. "precise" fits the labelled precise rows alone, "pooled" adds
        them to the noisy rows, and "weighted" also cross-validates the noisy rows' weight.
        "calibration" (regression calibration, then "weighted" if there are labelled precise rows)
        and "simex" need one description of the error: `noise`, `X_repeat` or `X_paired`.
        "auto" is the first of "calibration", "weighted" and "naive" that the data allow.
    noise : Additive, Berkson, Multiplicative, BerksonMultiplicative or None
        The error's known model, in the units and column order of the X that `fit` receives.
    loss : "logistic", "hinge" or "exponential"
        The hinge gives no probabilities.
    ridge : float
        The L2 penalty on standardised features, against the summed loss.
    random_state : int, RandomState or None
        For SIMEX, the only method that draws random numbers.

    Attributes
    ----------
    coef_, intercept_, classes_
        As in `LogisticRegression`, for precise inputs.
    method_ : str
        The method that was used.
    noisy_weight_ : float
        The weight that a noisy row had; a precise row has 1.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> true = rng.normal(size=(2000, 1))
    >>> y, first, second = true[:, 0] > 0, *(true + rng.normal(size=(2, 2000, 1)))
    >>> InputNoiseClassifier().fit(first, y, X_repeat=second).score(true, y) > 0.95
    True
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        noise: NoiseModel | None = None,
        loss: str = "logistic",
        ridge: float = Solver.ridge,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.noise = noise
        self.loss = loss
        self.ridge = ridge
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        X_precise: ArrayLike | None = None,
        y_precise: ArrayLike | None = None,
        X_paired: ArrayLike | None = None,
        X_repeat: ArrayLike | None = None,
    ) -> Self:
        """Fit to the noisy rows `X`. Every other table has the columns of `X`.

        `X_precise` holds precisely measured rows, `y_precise` their labels, and `X_paired` their
        noisy readings. `X_repeat` is a second reading of each row of `X`, or a list of readings.
        """
        self._check_settings()
        noisy = self._noisy_rows(X, y)
        if (X_precise is None) != (y_precise is None and X_paired is None):
            raise EndebiasError(
                "X_precise goes with its labels (y_precise), its noisy readings (X_paired) or both."
            )
        precise = None if y_precise is None else self._precise_rows(X_precise, y_precise)
        calibration = None
        if self.method in ("auto", "calibration", "simex"):
            calibration = self._calibration(X, X_repeat, X_precise, X_paired)

        self.method_ = self.method
        if self.method == "auto":
            self.method_ = "calibration" if calibration else "weighted" if precise else "naive"
            if self.method_ == "naive":
                warnings.warn(
                    "Nothing describes the error and there are no precise rows, so the fit is not "
                    "corrected. Give noise, X_repeat or X_precise, or set method='naive'.",
                    stacklevel=2,
                )
        coefficients, self.noisy_weight_ = self._solve(noisy, precise, calibration)
        self.coef_, self.intercept_ = coefficients[:, :-1], coefficients[:, -1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "coef_")
        return self._table("X", X) @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    @available_if(lambda self: self.loss in LOG_ODDS_PER_UNIT)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        log_odds = self.decision_function(X) * LOG_ODDS_PER_UNIT[self.loss]
        return expit(np.column_stack([-log_odds, log_odds]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _solve(
        self, noisy: Rows, precise: Rows | None, calibration: Expectation | None
    ) -> tuple[np.ndarray, float]:
        solver, method = Solver(self.loss, self.ridge), self.method_
        if method in ("calibration", "simex"):
            if calibration is None:
                raise EndebiasError(
                    f"method={method!r} needs a description of the error: noise, X_repeat, or "
                    "X_precise with X_paired."
                )
            if method == "simex":
                rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
                return simex(solver, calibration, noisy.labels, rng), 1.0
            noisy = Rows(calibration.expected, noisy.labels)
            method = "weighted" if precise else "naive"
        if method == "naive":
            return solver.fit(noisy), 1.0
        if precise is None:
            raise EndebiasError(f"method={method!r} needs X_precise and y_precise.")
        if method == "pooled":
            return solver.fit(noisy + precise), 1.0
        if precise.labels.all() or not precise.labels.any() or len(precise) < FOLDS:
            raise EndebiasError(
                f"method={self.method_!r} needs at least {FOLDS} rows and both classes in "
                f"y_precise; got {len(precise)} rows of {len(np.unique(precise.labels))} class(es)."
            )
        if method == "precise":
            return solver.fit(precise), 0.0
        coefficients, weights = weighted_pooling(solver, noisy, precise)
        return coefficients, weights.item()

    def _check_settings(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", str(self.method), METHODS)
        if not isinstance(self.ridge, Real) or not 0 < self.ridge < np.inf:
            raise EndebiasError(f"ridge must be a positive number; got {self.ridge!r}.")
        if not isinstance(self.noise, NoiseModel | None):
            raise EndebiasError(
                f"noise must be a model such as Additive(variance=0.1); got {self.noise!r}."
            )

    def _noisy_rows(self, X: ArrayLike, y: ArrayLike) -> Rows:
        with _blaming("X, y"):
            inputs, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise EndebiasError(f"Only binary classification is supported. y has {found}.")
        return Rows(inputs[None], labels[None] == self.classes_[1])

    def _precise_rows(self, X_precise: Any, y_precise: ArrayLike) -> Rows:
        inputs = self._table("X_precise", X_precise)
        with _blaming("y_precise"):
            labels = column_or_1d(y_precise)
        if len(labels) != len(inputs):
            raise EndebiasError(f"X_precise has {len(inputs)} rows, y_precise {len(labels)}.")
        if strangers := set(labels.tolist()) - set(self.classes_.tolist()):
            raise EndebiasError(
                f"y_precise has the label {strangers.pop()!r}; y has {self.classes_.tolist()}."
            )
        return Rows(inputs[None], labels[None] == self.classes_[1])

    def _calibration(
        self, X: Any, X_repeat: Any, X_precise: Any, X_paired: Any
    ) -> Expectation | None:
        sources = {"noise": self.noise, "X_repeat": X_repeat, "X_paired": X_paired}
        if len(given := [name for name, source in sources.items() if source is not None]) > 1:
            raise EndebiasError(f"Describe the error in one way; got {' and '.join(given)}.")
        readings = self._table("X", X)[None]
        if self.noise is not None:
            self._check_noise_columns()
            return self.noise.calibrate(readings)
        if X_repeat is not None:
            several = isinstance(X_repeat, list | tuple) and X_repeat and np.ndim(X_repeat[0]) == 2
            repeats = X_repeat if several else [X_repeat]
            again = [self._same_rows("X_repeat", repeat, "X", X) for repeat in repeats]
            return from_repeats(np.stack([readings, *again], axis=2))
        if X_paired is not None:
            paired = self._same_rows("X_paired", X_paired, "X_precise", X_precise)
            return from_pairs(readings, paired, self._table("X_precise", X_precise)[None])
        return None

    def _check_noise_columns(self) -> None:
        """The model is read by position, so labels in another order would mislead."""
        columns = list(getattr(self, "feature_names_in_", []))
        for name, value in vars(self.noise).items():
            for axis in getattr(value, "axes", []):
                if columns and axis.inferred_type == "string" and list(axis) != columns:
                    raise EndebiasError(
                        f"The noise's {name} is labelled {list(axis)}; X has columns {columns}."
                    )

    def _table(self, name: str, values: ArrayLike) -> np.ndarray:
        with _blaming(name):
            return validate_data(self, values, dtype=np.float64, reset=False)

    def _same_rows(self, name: str, values: Any, other_name: str, other: Any) -> np.ndarray:
        table, count = self._table(name, values), len(self._table(other_name, other))
        if len(table) != count:
            raise EndebiasError(f"{name} has {len(table)} rows, {other_name} {count}.")
        if hasattr(values, "axes") and hasattr(other, "axes"):
            index = values.index
            if not index.equals(other.index) and set(index) == set(other.index):
                raise EndebiasError(f"{name} has the rows of {other_name} in another order.")
        return table[None]


@contextmanager
def _blaming(argument: str) -> Iterator[None]:
    """scikit-learn calls every table X, so say which argument it meant."""
    try:
        yield
    except ValueError as error:
        raise EndebiasError(f"{argument}: {error}") from error
