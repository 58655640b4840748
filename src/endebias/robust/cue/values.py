"""A cue as each row's likelihood under each of its values, and what that says of the class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from endebias.crossfit.design import Design
from endebias.crossfit.fit import cross_fit
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.target import Target


@dataclass(frozen=True)
class Cue:
    likelihood: np.ndarray  # rows × values

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.likelihood[rows])

    def shares(self, mass: np.ndarray) -> np.ndarray:
        """P(value | class) by EM, with one row's worth of doubt spread over the values."""
        shares = np.ones((len(mass), self.likelihood.shape[1]))
        for _ in range(20):
            counts = shares * (mass / (shares @ self.likelihood.T) @ self.likelihood)
            counts += self.likelihood.mean(axis=0) + 1e-9
            shares = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def adjustment(self, mass: np.ndarray) -> np.ndarray:
        """The logit adjustment: the log-likelihood of each row's cue under each class."""
        return np.log(self.shares(mass) @ self.likelihood.T)

    def values(self, posterior: np.ndarray) -> np.ndarray:
        """Each row's chance of each value, given its class too: rows × values."""
        shares = self.shares(posterior)
        return (posterior / (shares @ self.likelihood.T)).T @ shares * self.likelihood


def attribute_cue(design: Design, attribute: np.ndarray, classes: np.ndarray) -> Cue:
    """The attribute, with its gaps filled by a probe. `classes` is classes × rows."""
    likelihood, known = np.eye(attribute.max() + 1, dtype="f4")[attribute], attribute >= 0
    if not known.all():
        seen = design.take(known), likelihood[known], classes[:, known]
        likelihood[~known] = probed(*seen, design.take(~known))
    return Cue(likelihood)


def probed(design: Design, values: np.ndarray, classes: np.ndarray, queries: Design) -> np.ndarray:
    """The likelihood of each value of a cue at `queries`, by a linear probe of the known `values`.

    What the class says comes free, or the probe would learn the class as part of the cue.
    """
    free = np.log(Cue(values).shares(classes).T @ classes + 1e-9)
    scores = cross_fit(Linear(), design, Target.classes(values.T, free)).model()(queries.features)
    return softmax(scores, axis=0).T.astype("f4")
