"""A cue as each row's likelihood under each of its values, and what that says of the class."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from endebias.robust.learners.base import Design, Lesson
from endebias.robust.learners.linear import Linear
from endebias.robust.learners.softmax import calibrate, logits
from endebias.robust.rows import FOLDS


@dataclass(frozen=True)
class Cue:
    likelihood: np.ndarray  # rows × values
    strength: float = 1.0  # the part of it to remove: less where the evidence is weak

    def shares(self, mass: np.ndarray) -> np.ndarray:
        """P(value | class) by EM, with one row's worth of doubt spread over the values."""
        shares = np.ones((len(mass), self.likelihood.shape[1]))
        for _ in range(20):
            counts = shares * (mass / (shares @ self.likelihood.T) @ self.likelihood)
            counts += self.likelihood.mean(axis=0) + 1e-9
            shares = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def hint(self, mass: np.ndarray) -> np.ndarray:
        """The log-likelihood of each row's cue under each class."""
        return np.log(self.shares(mass) @ self.likelihood.T)

    def values(self, posterior: np.ndarray) -> np.ndarray:
        """Each row's chance of each value, given its class too: rows × values."""
        shares = self.shares(posterior)
        return (posterior / (shares @ self.likelihood.T)).T @ shares * self.likelihood


def spread(known: np.ndarray, values: np.ndarray, design: Design) -> np.ndarray:
    """Likelihoods for all rows: `values` at the `known` ones, and a linear probe's elsewhere."""
    if len(known) == design.Z.shape[0]:
        return values
    mass = values.T / (values.mean(axis=0)[:, None] * values.shape[1] + 1e-9)
    lesson, order = Lesson(mass, np.zeros_like(mass)), values.argmax(axis=1).argsort(kind="stable")
    part = Design(None, design.Z[known], order.argsort() % FOLDS, design.seed)
    fit = Linear().cross_fit(part, lesson)
    factor, bias, _ = calibrate(fit.held_out, mass)
    scores = factor * logits(design.Z, np.asarray(fit.refit(part, lesson))) + bias[:, None]
    likelihood = softmax(scores, axis=0).T.astype("f4")
    likelihood[known] = values
    return likelihood


def given_cue(attribute: np.ndarray, design: Design) -> Cue | None:
    known = np.flatnonzero(attribute >= 0)
    if not (attribute > 0).any():
        return None
    return Cue(spread(known, np.eye(attribute.max() + 1, dtype="f4")[attribute[known]], design))
