"""Ridge-penalised softmax regression: several models in one pass over the rows.

Arrays end in classes × rows, because NumPy sums over a short last axis slowly.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

TIE = 2.0  # a difference in log-likelihood, over all rows, that chance explains
CLEAR = 10.0  # and one that it does not

# From logits (models × classes × rows) to the summed loss and its slope in each logit.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def soft_label_loss(mass: np.ndarray) -> Loss:
    """Cross-entropy, where `mass` is each row's weight on each class."""
    total = mass.sum(axis=-2, keepdims=True)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        gaps = scores - scores.max(axis=-2, keepdims=True)
        odds = np.exp(gaps)
        sums = odds.sum(axis=-2, keepdims=True)
        value = (total * np.log(sums)).sum(dtype=float) - (mass * gaps).sum(dtype=float)
        return value, odds * (total / sums) - mass

    return loss


def forward_loss(likelihood: np.ndarray, weights: np.ndarray) -> Loss:
    """Forward correction (Patrini et al. 2017), given P(a row's labels | true class)."""

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        p = np.exp(scores - scores.max(axis=-2, keepdims=True))
        p /= p.sum(axis=-2, keepdims=True)
        joint = p * likelihood
        evidence = joint.sum(axis=-2, keepdims=True)
        return -(weights * np.log(evidence)).sum(dtype=float), weights * (p - joint / evidence)

    return loss


def logits(Z: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Scores for each model, class and row. The last entry of a weight vector is its intercept."""
    flat = theta.reshape(-1, theta.shape[-1]).astype(Z.dtype)
    return (flat[:, :-1] @ Z.T + flat[:, -1:]).reshape(*theta.shape[:-1], -1)


def fit_softmax(
    Z: np.ndarray, loss: Loss, offset: np.ndarray, ridge: float, start: np.ndarray
) -> np.ndarray:
    """The weights, shaped like `start`, that minimise `loss(logits + offset)` plus the ridge."""
    penalty = np.append(np.full(Z.shape[1], ridge), 0.0)
    # The columns are uncorrelated, so the Hessian is nearly this diagonal and few steps suffice.
    variance = np.append((Z * Z).mean(axis=0), 1.0)
    step, offset = 1 / np.sqrt(0.1 * variance + penalty), offset.astype(Z.dtype)

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        theta = scaled.reshape(start.shape) * step
        value, slope = loss(logits(Z, theta) + offset)
        slope = slope.reshape(-1, Z.shape[0])
        gradient = np.column_stack([slope @ Z, slope.sum(axis=1)]).reshape(start.shape)
        return value + (penalty * theta**2).sum() / 2, ((gradient + penalty * theta) * step).ravel()

    options = {"maxiter": 100, "ftol": 1e-5, "maxcor": 5}
    best = minimize(objective, (start / step).ravel(), jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(start.shape) * step


def calibrate(
    scores: np.ndarray, mass: np.ndarray, offset: np.ndarray | float = 0.0
) -> tuple[float, np.ndarray, float]:
    """The factor and the class biases under which `scores` fit `mass` best, and the mean loss."""
    return rescale(scores, soft_label_loss(mass / mass.sum()), offset)


def rescale(
    scores: np.ndarray, loss: Loss, offset: np.ndarray | float = 0.0
) -> tuple[float, np.ndarray, float]:
    """The factor and the class biases that minimise a mean `loss`, and that minimum."""
    spread = scores.std() or 1.0
    unit = scores / spread

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(values[0] * unit + values[1:, None] + offset)
        return value, np.append((slope * unit).sum(), slope.sum(axis=1))

    # Separable classes would send the factor to infinity, and useless scores below zero.
    bounds = [(0.01, 20), *[(None, None)] * len(scores)]
    start = np.append(np.clip(spread, 0.5, 2), np.zeros(len(scores)))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return best.x[0] / spread, best.x[1:], best.fun


def normalised(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The softmax over the first axis, and the logarithm of what it divides by."""
    peak = scores.max(axis=0)
    odds = np.exp(scores - peak)
    total = odds.sum(axis=0)
    return odds / total, np.log(total) + peak
