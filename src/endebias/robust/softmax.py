"""Ridge-penalised softmax regression, several models in one pass over the rows."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

# From log-probabilities (models × classes × rows) to the summed loss and its slope in the logits.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def soft_label_loss(mass: np.ndarray) -> Loss:
    """Cross-entropy where `mass` (models × classes × rows) is each row's weight on each class."""
    mass = (mass / mass.sum(axis=(1, 2), keepdims=True)).astype(np.float32)
    total = mass.sum(axis=1, keepdims=True)
    return lambda log_p: (-(mass * log_p).sum(dtype=float), total * np.exp(log_p) - mass)


def noisy_label_loss(likelihood: np.ndarray, weights: np.ndarray) -> Loss:
    """Minus the log-likelihood of observed labels, given P(label | class) as classes × rows."""
    likelihood = likelihood.astype(np.float32)
    weights = (weights / weights.sum(axis=1, keepdims=True))[:, None].astype(np.float32)

    def loss(log_p: np.ndarray) -> tuple[float, np.ndarray]:
        p = np.exp(log_p)
        joint = p * likelihood
        evidence = joint.sum(axis=1, keepdims=True) + 1e-30
        return -(weights * np.log(evidence)).sum(dtype=float), weights * (p - joint / evidence)

    return loss


def logits(Z: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Scores (models × classes × rows); the last entry of each weight vector is its intercept."""
    flat = theta.reshape(-1, theta.shape[-1]).astype(np.float32)
    return (flat[:, :-1] @ Z.T + flat[:, -1:]).reshape(*theta.shape[:-1], len(Z))


def fit_softmax(Z: np.ndarray, loss: Loss, l2: float, start: np.ndarray) -> np.ndarray:
    """Weights shaped like `start` (models × classes × columns + 1) that minimise loss + ridge."""
    ridge = np.append(np.full(Z.shape[1], l2), 0.0)
    # The columns are uncorrelated, so the Hessian is nearly this diagonal: few steps suffice.
    spread = np.append(np.einsum("ij,ij->j", Z, Z) / len(Z), 1.0)
    step = 1 / np.sqrt(0.1 * spread + ridge)

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        theta = scaled.reshape(start.shape) * step
        scores = logits(Z, theta)
        scores -= scores.max(axis=1, keepdims=True)
        value, slope = loss(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))
        slope = slope.reshape(-1, len(Z))
        gradient = np.column_stack([slope @ Z, slope.sum(axis=1)]).reshape(start.shape)
        return value + (ridge * theta**2).sum() / 2, ((gradient + ridge * theta) * step).ravel()

    options = {"maxiter": 100, "ftol": 1e-5}
    found = minimize(
        objective, (start / step).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return found.x.reshape(start.shape) * step
