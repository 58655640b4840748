"""A cue as each row's likelihood under each of its values, and what that says of the class."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from endebias.robust.learners.base import Design, Lesson
from endebias.robust.learners.linear import Linear
from endebias.robust.learners.softmax import calibrate, logits
from endebias.robust.rows import FOLDS

UNPENALISED = 100  # a column this large escapes the ridge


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
    mass = values.T / (values.mean(axis=0)[:, None] * values.shape[1] + 1e-9)
    return _probe(known, values, Lesson(mass, np.zeros_like(mass)), design)


def given_cue(
    attribute: np.ndarray, design: Design, unaided: Callable[[], tuple[np.ndarray, Cue | None]]
) -> Cue:
    """A probe fills the attribute's gaps, from the classes and the cue that are found `unaided`."""
    known = np.flatnonzero(attribute >= 0)
    values = np.eye(attribute.max() + 1, dtype="f4")[attribute[known]]
    if len(known) == len(attribute):
        return Cue(values)
    posterior, found = unaided()
    if found:
        evidence = np.log(found.likelihood / found.likelihood.sum(axis=1, keepdims=True) + 1e-6)
        evidence = (evidence - evidence.mean(axis=0)) / (evidence.std() + 1e-9)
        design = replace(design, Z=np.hstack([design.Z, UNPENALISED * evidence]).astype("f4"))
    # What the class says comes free, or the probe would learn the class as part of the attribute.
    mass = posterior[:, known]
    free = np.log(Cue(values).shares(mass).T @ mass)
    return Cue(_probe(known, values, Lesson(values.T, free), design))


def _probe(known: np.ndarray, values: np.ndarray, lesson: Lesson, design: Design) -> np.ndarray:
    order = values.argmax(axis=1).argsort(kind="stable")
    part = Design(None, design.Z[known], order.argsort() % FOLDS, design.seed)
    fit = Linear().cross_fit(part, lesson)
    factor, bias, _ = calibrate(fit.held_out, lesson.mass, lesson.offset)
    scores = factor * logits(design.Z, np.asarray(fit.refit(part, lesson))) + bias[:, None]
    likelihood = softmax(scores, axis=0).T.astype("f4")
    likelihood[known] = values
    return likelihood
