"""How labels were flipped, and what each row's true label probably is."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

# Priors on the flips, in rows a class. At first: no noise until the labels show some.
PRIOR_KEPT, PRIOR_FLIPPED = 1.0, 0.2
PRIOR_EARLIER = 200
REFUTED = 10.0  # in log-likelihood


@dataclass(frozen=True)
class Noise:
    transition: np.ndarray  # P(observed label | true class), a row for each true class
    posterior: np.ndarray  # P(true class | features, observed label), classes × rows
    surprise: float  # minus the log-likelihood of the observed labels
    witnesses: list[np.ndarray]


def infer_noise(
    witnesses: list[np.ndarray], labels: np.ndarray, earlier: Noise | None = None
) -> Noise:
    """Fit the flips, and how far to trust each witness, by the likelihood of the labels.

    A witness is a score for each class and row that has not seen that row's label. Several
    witnesses can pass flips off as doubt, so an `earlier` estimate holds unless it is refuted.
    """
    same = np.eye(len(witnesses[0]))
    prior = PRIOR_KEPT * same + PRIOR_FLIPPED * (1 - same) / (len(same) - 1)
    free = _fit(witnesses, labels, prior)
    if earlier is None:
        return free
    held = _fit(witnesses, labels, prior + PRIOR_EARLIER * earlier.transition)
    return free if free.surprise < held.surprise - REFUTED else held


def _fit(witnesses: list[np.ndarray], labels: np.ndarray, prior: np.ndarray) -> Noise:
    evidence = np.stack(witnesses).astype(float)
    evidence -= evidence.mean(axis=1, keepdims=True)
    evidence -= evidence.mean(axis=2, keepdims=True)
    evidence /= evidence.std(axis=(1, 2), keepdims=True) + 1e-9
    count, classes, _ = evidence.shape
    observed = np.eye(classes)[labels]

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        trust, bias, flips = np.split(values, [count, count + classes])
        p = softmax(np.tensordot(trust, evidence, 1) + bias[:, None], axis=0)
        transition = softmax(flips.reshape(classes, classes), axis=1)
        return p, transition, p * transition[:, labels] + 1e-300

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        p, transition, joint = unpack(values)
        posterior = joint / joint.sum(axis=0)
        slope, counts = p - posterior, posterior @ observed + prior
        value = -np.log(joint.sum(axis=0)).sum() - (prior * np.log(transition + 1e-300)).sum()
        free = values[: count + classes]  # a faint ridge, or separable classes would diverge
        gradient = np.append(np.tensordot(evidence, slope, 2), slope.sum(axis=1)) + 0.004 * free
        flips = transition * counts.sum(axis=1, keepdims=True) - counts
        return value + 0.002 * free @ free, np.append(gradient, flips)

    start = np.concatenate(
        [np.full(count, 2 / count), np.log(observed.mean(axis=0)), np.log(prior).ravel()]
    )
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-7}
    )
    _, transition, joint = unpack(found.x)
    return Noise(transition, joint / joint.sum(axis=0), -np.log(joint.sum(axis=0)).sum(), witnesses)
