"""How labels were flipped, and what each row's true label probably is."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

# Priors on the flips, in rows a class. At first: no noise until the labels show some.
PRIOR_KEPT, PRIOR_FLIPPED = 1.0, 0.2
PRIOR_EVEN, PRIOR_EARLIER = 30, 200
REFUTED = 10.0  # in log-likelihood


@dataclass(frozen=True)
class Labels:
    """Each row's observed class, and the factor by which its features raise the odds of a flip."""

    observed: np.ndarray
    risk: np.ndarray

    def likelihood(self, transition: np.ndarray) -> np.ndarray:
        """P(observed label | true class, features), classes × rows."""
        kept = np.arange(len(transition))[:, None] == self.observed
        return transition[:, self.observed] * np.where(kept, 1, self.risk) / self.total(transition)

    def total(self, transition: np.ndarray) -> np.ndarray:
        """What a row of `transition` adds up to once its flips are scaled by the risk."""
        kept = transition.diagonal()[:, None]
        return kept + (1 - kept) * self.risk


@dataclass(frozen=True)
class Noise:
    transition: np.ndarray  # P(observed label | true class) at risk 1, a row for each true class
    posterior: np.ndarray  # P(true class | features, observed label), classes × rows
    surprise: float  # minus the log-likelihood of the observed labels
    witnesses: list[np.ndarray]


def infer_noise(witnesses: list[np.ndarray], labels: Labels, earlier: Noise | None = None) -> Noise:
    """Fit the flips, and how far to trust each witness, by the likelihood of the labels.

    A witness is a score for each class and row that has not seen that row's label. Several
    witnesses can pass flips off as doubt, so an `earlier` estimate holds unless it is refuted.
    """
    free = _fit(witnesses, labels)
    if earlier is None:
        return free
    held = _fit(witnesses, labels, PRIOR_EARLIER * earlier.transition)
    return free if free.surprise < held.surprise - REFUTED else held


def evened(noise: Noise, labels: Labels) -> Noise:
    """Refit, leaning to one rate for all classes: few rows cannot tell their rates apart."""
    kept = noise.transition.diagonal() @ noise.posterior.mean(axis=1)
    return _fit(noise.witnesses, labels, PRIOR_EVEN * _even(len(noise.transition), kept, 1 - kept))


def _even(classes: int, kept: float, flipped: float) -> np.ndarray:
    return np.where(np.eye(classes), kept, flipped / (classes - 1))


def _fit(witnesses: list[np.ndarray], labels: Labels, belief: np.ndarray | float = 0.0) -> Noise:
    evidence = np.stack(witnesses).astype(float)
    evidence -= evidence.mean(axis=1, keepdims=True)
    evidence -= evidence.mean(axis=2, keepdims=True)
    evidence /= evidence.std(axis=(1, 2), keepdims=True) + 1e-9
    count, classes, _ = evidence.shape
    observed = np.eye(classes)[labels.observed]
    prior = _even(classes, PRIOR_KEPT, PRIOR_FLIPPED) + belief

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        trust, bias, flips = np.split(values, [count, count + classes])
        p = softmax(np.tensordot(trust, evidence, 1) + bias[:, None], axis=0)
        transition = softmax(flips.reshape(classes, classes), axis=1)
        return p, transition, p * labels.likelihood(transition) + 1e-300

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        p, transition, joint = unpack(values)
        posterior = joint / joint.sum(axis=0)
        slope, exposed = p - posterior, posterior / labels.total(transition)
        value = -np.log(joint.sum(axis=0)).sum() - (prior * np.log(transition + 1e-300)).sum()
        free = values[: count + classes]  # a faint ridge, or separable classes would diverge
        gradient = np.append(np.tensordot(evidence, slope, 2), slope.sum(axis=1)) + 0.004 * free
        rows = np.where(np.eye(classes), exposed.sum(axis=1), (exposed @ labels.risk)[:, None])
        flips = (
            transition * (rows + prior.sum(axis=1, keepdims=True)) - posterior @ observed - prior
        )
        return value + 0.002 * free @ free, np.append(gradient, flips)

    start = np.concatenate(
        [np.full(count, 2 / count), np.log(observed.mean(axis=0)), np.log(prior).ravel()]
    )
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-7}
    )
    _, transition, joint = unpack(found.x)
    return Noise(transition, joint / joint.sum(axis=0), -np.log(joint.sum(axis=0)).sum(), witnesses)
