"""END as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from endebias.core.errors import named_errors
from endebias.core.layers import Layer, forward
from endebias.data.dataset import Dataset
from endebias.data.estimator import Classifier, Estimator


class _END(Estimator):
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

    def _fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None, quantity: bool) -> Dataset:
        from endebias.end.learning import learn, options_for

        with named_errors():
            dataset = self._dataset(X, y, groups=groups, quantity=quantity)
            column_or_1d(dataset.votes if dataset.votes.shape[1] > 1 else dataset.y)
            fitted = learn(dataset, options_for(dataset, self.get_params()))
        self._layers, self.tau_, self.scf_indices_ = (
            fitted.layers,
            fitted.tau,
            dataset.rows[fitted.scf],
        )
        known = fitted.uncertainty
        self.uncertainty_ = None if known is None else dataset.spread(known, np.nan)
        return dataset

    @property
    def layers_(self) -> list[Layer]:
        return [self._over_columns(*self._layers[0]), *self._layers[1:]]

    def _trained(self) -> Any:
        from endebias.end.learning import as_trained

        return as_trained(self._layers, self.tau_)

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "tau_")
        return forward(self._layers, self._features(X).X)


class ENDClassifier(Classifier, _END):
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

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = ENDClassifier(tau=0.05, random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.85
    True
    """

    def fit(self, X: Any, y: ArrayLike, *, groups: ArrayLike | None = None) -> Self:
        """`groups` is the person, site or period whose rows are held out together to choose τ."""
        self.classes_: Any = self._fit(X, y, groups, quantity=False).classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._outputs(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


class ENDRegressor(RegressorMixin, _END):
    """END for a quantity: a row's uncertainty is the variance of the identifier's predictions.

    The parameters and attributes are those of `ENDClassifier`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(400, 3))
    >>> model = ENDRegressor(tau=0.05, random_state=0).fit(X, X[:, 0] - X[:, 1])
    >>> model.score(X, X[:, 0] - X[:, 1]) > 0.9
    True
    """

    def fit(self, X: Any, y: ArrayLike, *, groups: ArrayLike | None = None) -> Self:
        self._fit(X, y, groups, quantity=True)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X)[:, 0]
