"""Theorems 1 and 2 for the linear classifiers f(x) = w·x + b with ‖(w, b)‖ ≤ `norm`.

The theorems need |f| ≤ 1 on every input, noisy ones too: see `largest_norm`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from endebias.core.errors import EndebiasError
from endebias.input_noise.linear.surrogates import surrogate


def largest_norm(radius: float) -> float:
    """The largest `norm` that keeps |f| ≤ 1 wherever ‖x‖ ≤ `radius`."""
    return 1 / np.hypot(radius, 1)


def rademacher_complexity(
    inputs: np.ndarray, norm: float, rng: np.random.Generator, draws: int = 200
) -> float:
    """E sup |mean of ±f(x)| on `inputs` (rows, features), over `draws` of the signs."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    signs = rng.choice([-1.0, 1.0], (draws, len(inputs)))
    return float(norm * np.linalg.norm(signs @ design, axis=1).mean() / len(inputs))


def precise_bound(loss: str, complexity: float, rows: int, delta: float) -> float:
    """Theorem 1: with probability 1 − `delta`, the true classifier's excess φ-risk is below it."""
    if not 0 < delta < 1:
        raise EndebiasError(f"delta must lie between 0 and 1; got {delta}.")
    deviation = np.sqrt(2 * np.log(1 / delta) / rows)
    return float(4 * surrogate(loss).lipschitz * complexity + 2 * _largest_loss(loss) * deviation)


def noisy_bound(loss: str, complexity: float, rows: int, norm: float, levels: ArrayLike) -> float:
    """Theorem 2, on the naive classifier's expected excess φ-risk. `levels` is D, or each row's."""
    if np.min(levels) < 0:
        raise EndebiasError(f"A noise level cannot be negative; got {np.min(levels)}.")
    sampling = precise_bound(loss, complexity, rows, 1 / rows) + 4 * _largest_loss(loss) / rows
    return float(sampling + 2 * surrogate(loss).lipschitz * norm * np.sqrt(levels).mean())


def error_rate_bound(loss: str, bound: float, approximation: float = 0) -> float:
    """ζ: turns either bound into one on the error rate in excess of Bayes's.

    `approximation` is the φ-risk of the class's best member minus that of the best function.
    """
    least_risk, excess = surrogate(loss).least_risk, bound + approximation
    if excess >= 1:
        return 1.0
    # ζ inverts the ψ-transform of Bartlett, Jordan and McAuliffe (2006).
    return brentq(lambda gap: 1 - least_risk(np.array((1 + gap) / 2)) - excess, 0, 1)


def _largest_loss(loss: str) -> float:
    return float(surrogate(loss).value(np.array(-1.0)))
