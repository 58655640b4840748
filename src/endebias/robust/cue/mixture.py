"""A Gaussian mixture whose modes all classes share, each class in its own proportions."""

from dataclasses import dataclass

import numpy as np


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
        return values - (self.averager @ values)[self.labels]


def log_densities(scores: np.ndarray, membership: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's log-density under each mode, for Gaussians with one covariance.

    `scores` and `membership` are rows × modes. Only differences between a row's scores count.
    """
    points = scores[:, 1:] - scores[:, :1].astype(float)
    points -= weights @ points
    mass = membership * weights[:, None]
    sizes = mass.sum(axis=0) + 1e-12
    centres = mass.T @ points / sizes[:, None]
    total = (points.T * weights) @ points
    variances, axes = np.linalg.eigh(total - (centres.T * sizes) @ centres)
    variances = np.maximum(variances, 1e-4 * total.trace() / len(total) + 1e-12)
    points, centres = (values @ (axes / np.sqrt(variances)) for values in (points, centres))
    distances = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
    return -(distances + np.log(variances).sum()) / 2


def refine(
    scores: np.ndarray, membership: np.ndarray, classes: Classes, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The membership after `steps` of EM, and each row's log-likelihood."""
    for _ in range(steps):
        shares = classes.averager @ membership + 1e-4
        joint = log_densities(scores, membership, classes.weights) + np.log(shares)[classes.labels]
        likelihood = np.logaddexp.reduce(joint, axis=1)
        membership = np.exp(joint - likelihood[:, None]).astype("f4")
    return membership, likelihood
