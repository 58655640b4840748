"""Convex surrogates of the 0-1 loss, as functions of the margin y·f(x): the paper's φ(−margin)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import entr

from endebias.core.errors import unknown

# From margins to a loss, minus its first derivative, and its second derivative.
Smooth = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Surrogate:
    value: Callable[[np.ndarray], np.ndarray]
    lipschitz: float
    """The steepest slope on [−1, 1]."""
    least_risk: Callable[[np.ndarray], np.ndarray]
    """The least expected loss at an input whose label is positive with the given probability."""
    smooth: tuple[Smooth, ...]
    """What the solver minimises, in turn. The last is the loss, up to a factor or a tiny blur."""


def _logistic(margin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # One exponential serves all three, at a quarter of the time of `expit` and `logaddexp`.
    shortfall = -margin
    capped = np.clip(shortfall, -300, 300)
    odds = np.exp(capped)
    right = 1 / (1 + odds)
    wrong = odds * right
    return np.maximum(-np.log(right), shortfall), wrong, wrong * right


def _exponential(margin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    loss = np.exp(-np.clip(margin, -300, 300))
    return loss, loss, loss


def _blurred_hinge(width: float, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A hyperbola that lies above the hinge by `width` at most."""
    shortfall = 1 - margin
    root = np.hypot(shortfall, 2 * width)
    loss = (shortfall + root) / 2
    return loss, loss / root, 2 * width**2 / root**3


SURROGATES = {
    "logistic": Surrogate(
        value=lambda margin: np.logaddexp(0, -margin) / np.log(2),
        lipschitz=1 / (1 + np.exp(-1)) / np.log(2),
        least_risk=lambda p: (entr(p) + entr(1 - p)) / np.log(2),
        smooth=(_logistic,),
    ),
    "hinge": Surrogate(
        value=lambda margin: np.maximum(0, 1 - margin),
        lipschitz=1.0,
        least_risk=lambda p: 2 * np.minimum(p, 1 - p),
        smooth=tuple(partial(_blurred_hinge, 10.0**-power) for power in range(6)),
    ),
    "exponential": Surrogate(
        value=lambda margin: np.exp(-margin),
        lipschitz=np.e,
        least_risk=lambda p: 2 * np.sqrt(p * (1 - p)),
        smooth=(_exponential,),
    ),
}


def surrogate(name: str) -> Surrogate:
    if name not in SURROGATES:
        raise unknown("loss", str(name), SURROGATES)
    return SURROGATES[name]
