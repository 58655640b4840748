"""END as scikit-learn estimators."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d

from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer, forward
from endebias.data.accuracy import CleanAccuracyMixin
from endebias.data.columns.scaling import Scaling
from endebias.data.entry import Entry, enter
from endebias.data.featuriser import Featuriser
from endebias.end.options import NetworkOptions, checked

FEWEST_TO_CHOOSE_TAU = 200  # below this, the rows held out to choose τ are a handful


class _END(BaseEstimator):
    def __init__(
        self,
        *,
        tau: float | Sequence[float] | None = (0.01, 0.05, 0.1, 0.2),
        copies: float | None = None,
        hidden: Sequence[int] = (64,),
        epochs: int = 20,
        lr: float = 0.01,
        weight_decay: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.tau = tau
        self.copies = copies
        self.hidden = hidden
        self.epochs = epochs
        self.lr = lr
        self.weight_decay = weight_decay
        self.random_state = random_state

    def _fit(self, entry: Entry, y: np.ndarray, classes: int, **defaults: float) -> None:
        from endebias.end.search import fit_network

        self._featuriser = Featuriser(self)
        X = self._featuriser.fit(entry.X, y if classes else None, entry.rows).features
        given = {key: value for key, value in self.get_params().items() if value is not None}
        seed = check_random_state(given.pop("random_state", None)).randint(2**31)
        options = checked(NetworkOptions, **(defaults | given), seed=seed)
        if options.tau and len(X) < FEWEST_TO_CHOOSE_TAU:
            message = (
                f"END needs {FEWEST_TO_CHOOSE_TAU} rows and has {len(X)}, so the fit is plain."
            )
            warnings.warn(message, stacklevel=3)
            options = options.model_copy(update={"tau": ()})

        scaling = Scaling.by_kind(X)
        fitted = fit_network(scaling.apply(X), y, classes, options)
        self._layers = [scaling.restore(*fitted.layers[0]), *fitted.layers[1:]]
        self.tau_, self.scf_indices_ = fitted.tau, entry.rows[fitted.scf]
        known = fitted.uncertainty
        self.uncertainty_ = None if known is None else entry.spread(known, np.nan)

    @property
    def layers_(self) -> list[Layer]:
        return [self._featuriser.over_columns(*self._layers[0]), *self._layers[1:]]

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "tau_")
        return forward(self._layers, self._featuriser.transform(X))


class ENDClassifier(CleanAccuracyMixin, _END):
    """A small network that gives more weight to the rows a Bayesian identifier is unsure of.

    Those rows, the spurious-cue-free (SCF) set, tend to be rare rather than mislabelled.

    Parameters
    ----------
    tau : float, sequence of floats or None
        The tail of the uncertainty that makes the SCF set. Of several, the one that does best on
        a held-out fifth is used, with the most uncertain rows counting as much as all others.
        None fits plainly.
    copies : float or None
        How many copies of the SCF set are added. None is 20, or 2 in a regression.
    hidden : sequence of int
        The hidden layers' widths; `()` is a linear model.
    epochs, lr : int, float
        For the identifier and the final network.
    weight_decay : float or None
        Of the final network. None is 0.01, or 0.0001 in a regression.
    random_state : int, RandomState or None

    Attributes
    ----------
    layers_ : list of (weights, biases)
        The network over the unscaled features, with a ReLU between layers.
    tau_ : float or None
        The τ that was used; None after a plain fit.
    scf_indices_ : array of int
        The training rows in the SCF set.
    uncertainty_ : array or None
        Each training row's; None if no identifier was trained.
    """

    def fit(self, X: Any, y: ArrayLike) -> Self:
        entry = enter(X, y)
        target = column_or_1d(entry.y if entry.y.shape[1] > 1 else entry.y[:, 0])
        assert_all_finite(target, input_name="y")
        check_classification_targets(target)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) < 2:
            raise EndebiasError(f"y has only one class, {self.classes_[0]}. It needs two.")
        self._fit(entry, labels, len(self.classes_), copies=20, weight_decay=0.01)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._outputs(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


class ENDRegressor(RegressorMixin, _END):
    """END for a quantity: a row's uncertainty is the variance of the identifier's predictions.

    The parameters and attributes are those of `ENDClassifier`.
    """

    def fit(self, X: Any, y: ArrayLike) -> Self:
        entry = enter(X, y, quantity=True)
        target = entry.y[:, 0].astype(float)
        assert_all_finite(target, input_name="y")
        scaling = Scaling.standard(target)
        mean, unit = scaling.mean, scaling.unit
        self._fit(entry, (target - mean) / unit, 0, copies=2, weight_decay=0.0001)
        weights, biases = self._layers[-1]
        self._layers[-1] = weights * unit, biases * unit + mean
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X)[:, 0]
