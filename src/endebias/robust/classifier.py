"""The scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from endebias.robust.softmax import fit_softmax, logits, noisy_label_loss, soft_label_loss
from endebias.robust.space import principal_space


class RobustClassifier(ClassifierMixin, BaseEstimator):
    """A linear classifier that stays right on rare groups when labels are noisy."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sensitive_features: ArrayLike | None = None) -> Self:
        features, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        self.classes_, labels = np.unique(y, return_inverse=True)
        space = principal_space(features)
        Z = space.project(features)
        n, k = len(Z), len(self.classes_)
        fold = check_random_state(self.random_state).permutation(n) % 5
        seen, transition = np.eye(k)[labels], 0.8 * np.eye(k) + 0.2 / k
        theta = np.zeros((5, k, Z.shape[1] + 1))
        for _ in range(2):
            loss = noisy_label_loss(transition[:, labels], fold != np.arange(5)[:, None])
            theta = fit_softmax(Z, loss, 3e-4, theta)
            p = softmax(logits(Z, theta)[fold, :, np.arange(n)], axis=1)
            sure = (
                np.eye(k)[p.argmax(axis=1)] * (p.max(axis=1) >= np.median(p.max(axis=1)))[:, None]
            )
            transition = sure.T @ seen + np.eye(k) + 0.01
            transition /= transition.sum(axis=1, keepdims=True)
        joint = p * transition[:, labels].T
        self.posterior_ = joint / joint.sum(axis=1, keepdims=True)
        self.flip_rates_ = 1 - transition.diagonal()
        means = self.posterior_.T @ Z / self.posterior_.sum(axis=0)[:, None]
        cue = (Z @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
        if sensitive_features is not None:
            cue = np.unique(np.asarray(sensitive_features), return_inverse=True)[1]
        cells = np.eye(cue.max() + 1)[cue].T @ self.posterior_
        mass = self.posterior_ / (cells[cue] + 5)
        self.cue_, self.cue_found_, self.weights_ = cue, True, mass.sum(axis=1) * n / mass.sum()
        self.rarity_ = 1 - (cells / cells.sum(axis=0))[cue, labels]
        final = fit_softmax(Z, soft_label_loss(mass.T[None]), 2e-3, 0 * theta[:1])[0]
        final = final[1:] - final[:1] if k == 2 else final
        self.coef_, self.intercept_ = space.restore(final[:, :-1].T, final[:, -1])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        scores = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        return softmax(
            np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores, axis=1
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
