"""Measured excess risks beside the bounds, in a setting that meets the theorems' assumptions.

The paper's Gaussian inputs and unbounded classifiers do not. Here the input is uniform on [−1, 1],
its reading is clipped to that range (which only lowers D), and |f| ≤ 1.
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from endebias.core.seeds import derive
from endebias.input_noise.linear import bounds
from endebias.input_noise.linear.surrogates import surrogate
from endebias.input_noise.noise import Additive
from endebias.study.input_noise.settings import Bounds
from endebias.study.input_noise.synthetic.sampling import positive_probability

DELTA = 0.05
NORM = bounds.largest_norm(1)
GRID = np.linspace(-1, 1, 4001)[1::2, None]  # Midpoints, over which risks are integrated.
CHANCE = positive_probability(GRID)


def excess_risks(loss: str, settings: Bounds, seed: int) -> pd.DataFrame:
    """A row for each sample size, noise level D and risk.

    D = 0 is Theorem 1, and `measured` is the 1 − DELTA quantile; elsewhere it is the mean.
    """
    both_labels = np.repeat([True, False], len(GRID))
    best = _fit(loss, np.vstack([GRID, GRID]), both_labels, np.concatenate([CHANCE, 1 - CHANCE]))
    floor = np.array([_risks(loss, best)[0], np.minimum(CHANCE, 1 - CHANCE).mean()])
    approximation = floor[0] - surrogate(loss).least_risk(CHANCE).mean()

    results = []
    for rows in settings.sizes:
        rng = np.random.default_rng(derive(seed, "input bounds", rows))
        inputs = rng.uniform(-1, 1, (settings.repetitions, rows, 1))
        labels = rng.random(inputs.shape[:2]) < positive_probability(inputs)
        complexity = float(
            np.mean([bounds.rademacher_complexity(x, NORM, rng, 10) for x in inputs])
        )
        for level in [0, *settings.levels]:
            # Half of D is the squared mean, and half the variance.
            _, readings = Additive(mean=-np.sqrt(level / 2), variance=level / 2).pair(inputs, rng)
            fits = (_fit(loss, x, y) for x, y in zip(readings.clip(-1, 1), labels, strict=True))
            excess = np.array([_risks(loss, fit) for fit in fits]) - floor
            if level:
                bound = bounds.noisy_bound(loss, complexity, rows, NORM, level)
                measured = excess.mean(axis=0)
            else:
                bound = bounds.precise_bound(loss, complexity, rows, DELTA)
                measured = np.quantile(excess, 1 - DELTA, axis=0)
            limits = bound, bounds.error_rate_bound(loss, bound, approximation)
            results += [
                {"rows": rows, "level": level, "risk": risk, "measured": value, "bound": limit}
                for risk, value, limit in zip(("surrogate", "error"), measured, limits, strict=True)
            ]
    return pd.DataFrame(results)


def _fit(
    loss: str, inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The minimiser within the ball of radius NORM."""
    signed = np.vstack([inputs.T, np.ones(len(inputs))]) * (2 * labels - 1)
    shares = np.full(len(labels), 1 / len(labels)) if weights is None else weights / weights.sum()

    def risk(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        value, pull, _ = surrogate(loss).smooth[-1](coefficients @ signed)
        return float(value @ shares), -signed @ (pull * shares)

    ball = {"type": "ineq", "fun": lambda c: NORM**2 - c @ c, "jac": lambda c: -2 * c}
    return minimize(risk, np.array([NORM, 0]), jac=True, constraints=ball, tol=1e-10).x


def _risks(loss: str, coefficients: np.ndarray) -> tuple[float, float]:
    """The φ-risk and the error rate, on precise inputs."""
    score, value = coefficients[0] * GRID[:, 0] + coefficients[1], surrogate(loss).value
    risk = CHANCE * value(score) + (1 - CHANCE) * value(-score)
    return risk.mean(), np.where(score >= 0, 1 - CHANCE, CHANCE).mean()
