"""A Gaussian mixture whose modes all classes share, each class in its own proportions."""

from dataclasses import dataclass

import numpy as np

from endebias.crossfit.softmax import normalised


@dataclass(frozen=True)
class Classes:
    """The class of each row, and row weights under which all classes count equally."""

    labels: np.ndarray
    averager: np.ndarray  # classes × rows: multiply by it for the mean of each class
    weights: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray) -> "Classes":
        members = np.eye(labels.max() + 1, dtype="f4")[labels].T
        averager = members / members.sum(axis=1, keepdims=True)
        return cls(labels, averager, averager.mean(axis=0))

    def centred(self, values: np.ndarray) -> np.ndarray:
        """`values` (rows × columns) less the mean of each row's class."""
        return values - (self.averager @ values).take(self.labels, axis=0)


def log_densities(scores: np.ndarray, membership: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's log-density under each mode, for Gaussians with one covariance.

    `scores` and `membership` are rows × modes. Only differences between a row's scores count.
    """
    scores = np.ascontiguousarray(scores.T, float)  # NumPy sums over a short last axis slowly.
    points, mass = scores[1:] - scores[:1], np.ascontiguousarray(membership.T) * weights
    points -= (points @ weights)[:, None]
    sizes = mass.sum(axis=1) + 1e-12
    centres = points @ mass.T / sizes
    total = (points * weights) @ points.T
    variances, axes = np.linalg.eigh(total - (centres * sizes) @ centres.T)
    variances = np.maximum(variances, 1e-4 * total.trace() / len(total) + 1e-12)
    points, centres = ((axes / np.sqrt(variances)).T @ values for values in (points, centres))
    constants = (centres**2).sum(axis=0)[:, None] + np.log(variances).sum()
    return (centres.T @ points - ((points**2).sum(axis=0) + constants) / 2).T


def refine(
    scores: np.ndarray, membership: np.ndarray, classes: Classes, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The membership after `steps` of EM, and each row's log-likelihood."""
    scores = np.asfortranarray(scores, float)
    for _ in range(steps):
        shares = np.log(classes.averager @ membership + 1e-4).T.take(classes.labels, axis=1)
        joint = log_densities(scores, membership, classes.weights).T + shares
        chances, likelihood = normalised(joint)
        membership = chances.astype("f4").T
    return membership, likelihood
