"""Corrections that need more than one fit. Both aim at precise inputs at prediction time."""

import numpy as np
from numpy.polynomial import polynomial

from endebias.input_noise.expectation import Expectation, normal
from endebias.input_noise.linear.solver import Rows, Solver, decision

NOISY_WEIGHTS = np.array([0, 0.001, 0.01, 0.1, 1])
FOLDS = 3
ADDED_ERROR = (0.5, 1.0, 1.5, 2.0)


def weighted_pooling(solver: Solver, noisy: Rows, precise: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients, and the noisy rows' weight, chosen by cross-validation on the precise rows."""
    path = _weight_path(solver, noisy, precise)
    # Dealing out rows that are sorted by label gives every fold its share of each class.
    order = precise.labels.argsort(axis=1, kind="stable")
    problems = np.arange(len(order))
    precise = Rows(*(part[problems[:, None], order] for part in (precise.inputs, precise.labels)))
    mistakes = np.zeros((len(NOISY_WEIGHTS), len(order)))
    for fold in range(FOLDS):
        held_out = np.arange(len(precise)) % FOLDS == fold
        test = precise[held_out]
        for index, fitted in enumerate(_weight_path(solver, noisy, precise[~held_out], path)):
            mistakes[index] += ((decision(fitted, test.inputs) >= 0) != test.labels).sum(axis=1)
    chosen = mistakes.argmin(axis=0)  # A tie goes to the lighter weight, which has less bias.
    return np.stack(path)[chosen, problems], NOISY_WEIGHTS[chosen]


def _weight_path(
    solver: Solver, noisy: Rows, precise: Rows, starts: list[np.ndarray] | None = None
) -> list[np.ndarray]:
    """A fit for each weight, started from `starts` or else from the fit before it."""
    pooled = noisy + precise
    path = [solver.fit(precise, start=starts[0] if starts else None)]
    for index, weight in enumerate(NOISY_WEIGHTS[1:], 1):
        weights = np.repeat([weight, 1], [len(noisy), len(precise)])
        path.append(solver.fit(pooled, weights, starts[index] if starts else path[-1]))
    return path


def simex(
    solver: Solver,
    calibration: Expectation,
    labels: np.ndarray,
    rng: np.random.Generator,
    draws: int = 100,
) -> np.ndarray:
    """Refit with λ times the error's covariance added, and follow a quadratic back to λ = −1."""
    readings, covariance = calibration.as_classical()
    plain = solver.fit(Rows(readings, labels))
    total = np.zeros((len(ADDED_ERROR), *plain.shape))
    for draw in range(draws):
        error = normal(covariance, readings.shape, rng)
        for index, added in enumerate(ADDED_ERROR):
            start = total[index] / draw if draw else total[index - 1]
            total[index] += solver.fit(Rows(readings + added**0.5 * error, labels), start=start)
    means = np.concatenate([plain[None], total / draws])
    quadratic = polynomial.polyfit([0, *ADDED_ERROR], means.reshape(len(means), -1), 2)
    return np.reshape(polynomial.polyval(-1, quadratic), plain.shape)
