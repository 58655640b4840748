"""A cue as each row's likelihood under each of its values, and what that says of the class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from endebias.crossfit.linear import Design, best, ridge_path
from endebias.crossfit.softmax import Loss, calibrate, logits, soft_label_loss


@dataclass(frozen=True)
class Cue:
    likelihood: np.ndarray  # rows × values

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


def probed(design: Design, values: np.ndarray, posterior: np.ndarray, queries: Any) -> np.ndarray:
    """The likelihood of each value of a cue at `queries`, by a linear probe of the known `values`.

    What the class says comes free, or the probe would learn the class as part of the cue.
    """
    mass, free = values.T, np.log(Cue(values).shares(posterior).T @ posterior + 1e-9)

    def loss(shares: np.ndarray) -> Loss:
        return soft_label_loss(mass * shares)

    fit = best(ridge_path(design, loss, free, lambda s: calibrate(s, mass, free)[2] * mass.sum()))
    factor, biases, _ = calibrate(fit.held_out, mass, free)
    scores = factor * logits(queries, fit.refit(design.Z, loss, free)) + biases[:, None]
    return softmax(scores, axis=0).T.astype("f4")
