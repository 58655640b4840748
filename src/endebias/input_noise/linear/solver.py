"""Damped Newton steps on many linear classifiers at once."""

from dataclasses import dataclass

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.input_noise.linear.surrogates import Smooth, surrogate

CACHED_ROWS = 16_000  # Problems are solved in groups whose arrays stay in the processor's cache.
MOST_STEPS = 1000
TOLERANCE = 1e-6  # On the decrease that one more step promises, as a share of the objective.


@dataclass(frozen=True)
class Rows:
    """Inputs (problems, rows, features) and boolean labels (problems, rows)."""

    inputs: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return self.labels.shape[1]

    def __getitem__(self, rows: slice | np.ndarray) -> "Rows":
        return Rows(self.inputs[:, rows], self.labels[:, rows])

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(np.hstack([self.inputs, other.inputs]), np.hstack([self.labels, other.labels]))


def decision(coefficients: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """f(x) for coefficients (problems, features + 1), the intercept last."""
    return np.einsum("prf,pf->pr", inputs, coefficients[:, :-1]) + coefficients[:, -1:]


@dataclass(frozen=True)
class Solver:
    """Minimises Σ weight·loss + ridge/2·‖coefficients‖², on standardised features.

    The default ridge is too small to move an ordinary fit, and keeps a separable one finite.
    """

    loss: str = "logistic"
    ridge: float = 1e-4

    def fit(
        self, rows: Rows, weights: np.ndarray | None = None, start: np.ndarray | None = None
    ) -> np.ndarray:
        """Coefficients (problems, features + 1). All problems share the rows' `weights`."""
        problems, count, features = rows.inputs.shape
        weights = np.ones(count) if weights is None else weights
        solved = np.zeros((problems, features + 1)) if start is None else start.copy()
        size = max(1, CACHED_ROWS // count)
        for first in range(0, problems, size):
            group = slice(first, first + size)
            design, unscale = _signed_design(rows.inputs[group], rows.labels[group])
            scaled = _solve(unscale, solved[group])
            for smooth in surrogate(self.loss).smooth:
                scaled = _newton(smooth, design, weights, self.ridge, scaled)
            solved[group] = _times(unscale, scaled)
        return solved


def _signed_design(inputs: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """±(standardised x, 1) as columns, and the matrix that restores the coefficients' units."""
    problems, count, features = inputs.shape
    design = np.ones((problems, features + 1, count))
    columns = design[:, :-1]
    columns[:] = inputs.mT
    columns -= inputs[:, :1].mT  # A constant column becomes exactly zero.
    mean = columns.mean(axis=2)
    columns -= mean[..., None]
    deviation = np.sqrt(np.vecdot(columns, columns) / count)
    scale = 1 / np.where(deviation > 0, deviation, 1)
    columns *= scale[..., None]
    design *= 2.0 * labels[:, None] - 1

    unscale = np.tile(np.eye(features + 1), (problems, 1, 1))
    unscale[:, :-1, :-1] *= scale[:, None]
    unscale[:, -1, :-1] = -(mean + inputs[:, 0]) * scale
    return design, unscale


def _newton(
    smooth: Smooth, design: np.ndarray, weights: np.ndarray, ridge: float, start: np.ndarray
) -> np.ndarray:
    solved = start.copy()
    active = np.arange(len(start))
    point, step, least = start, np.zeros_like(start), np.full(len(start), np.inf)
    penalty = ridge * np.eye(start.shape[1])
    for _ in range(MOST_STEPS):
        trial = point + step
        loss, pull, curvature = smooth((trial[:, None] @ design)[:, 0])
        objective = loss @ weights + ridge / 2 * np.vecdot(trial, trial)
        descent = _times(design, pull * weights) - ridge * trial
        hessian = (design * (curvature * weights)[:, None]) @ design.mT + penalty

        better = objective <= least
        point = np.where(better[:, None], trial, point)
        least = np.minimum(objective, least)
        step /= 4
        step[better] = _solve(hessian[better], descent[better])

        done = better & (np.vecdot(step, descent) <= TOLERANCE * objective)
        if done.any():
            solved[active[done]] = (point + step)[done]
            if done.all():
                return solved
            active, point, step, least, design = (
                array[~done] for array in (active, point, step, least, design)
            )
    raise EndebiasError(f"The fit did not converge with a ridge of {ridge:g}. Raise the ridge.")


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def _solve(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.linalg.solve(matrices, vectors[..., None])[..., 0]
