"""Without an attribute, any category in a table may be the group that matters. Hedge over all.

Near the best thresholds, moving one costs almost nothing on average and lifts a weak cell a lot.
"""

import numpy as np
from scipy.optimize import minimize

from endebias.robust.balance import Cells, choices

BUDGET = 0.01  # of held-out balanced accuracy
FEWEST_ROWS = 100  # on each side of an indicator
MOST_INDICATORS = 100
PRICES = (100, 50, 25, 12, 6, 3)  # of balanced accuracy, against all the weakness that there is
GUARD = 100  # the penalty on lowering a cell that is weak, or making one weak
RIDGE = 0.02


def hedge(scores: np.ndarray, X: np.ndarray, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights over X and biases to add to the model."""
    low, high = X.min(axis=0), X.max(axis=0)
    highs = (high == X).sum(axis=0)
    smaller = np.minimum(highs, len(X) - highs) * (highs + (low == X).sum(axis=0) == len(X))
    columns = np.argsort(-smaller, kind="stable")[:MOST_INDICATORS]
    columns = columns[smaller[columns] >= FEWEST_ROWS]
    weights = np.zeros((len(scores), X.shape[1]))
    if not len(columns):
        return weights, np.zeros(len(scores))
    inside = (X[:, columns] == high[columns]).astype("f4")
    shifts = _shifts(scores.astype("f4"), inside, mass.astype("f4"))
    weights[:, columns] = shifts[:, :-1] / (high - low)[columns]
    return weights, shifts[:, -1] - weights[:, columns] @ X[:, columns].mean(axis=0, dtype=float)


def _shifts(scores: np.ndarray, inside: np.ndarray, mass: np.ndarray) -> np.ndarray:
    everyone = np.ones((len(inside), 1), "f4")
    basis = np.hstack([inside - inside.mean(axis=0), everyone]).T
    cells = Cells(mass, np.hstack([inside, 1 - inside, everyone]))
    before = cells.recalls(choices(scores))
    average, trust = before[:, -1].mean(), cells.sizes / (cells.sizes + 20)
    weakness = (trust * (average - before).clip(0) ** 2).sum() + 1e-3

    def chosen(flat: np.ndarray) -> np.ndarray:
        return choices(scores + flat.reshape(len(scores), -1).astype("f4") @ basis)

    def objective(flat: np.ndarray, price: float) -> tuple[float, np.ndarray]:
        recalls = cells.recalls(picks := chosen(flat))
        weak, lowered = (average - recalls).clip(0), (before.clip(max=average) - recalls).clip(0)
        value = (trust * (weak**2 / weakness + GUARD * lowered**2)).sum()
        by_recall = -2 * trust * (weak / weakness + GUARD * lowered)
        by_recall[:, -1] -= price / len(scores)
        value += RIDGE * flat @ flat / 2 - price * recalls[:, -1].mean()
        return float(value), (cells.slope(picks, by_recall) @ basis.T).ravel() + RIDGE * flat

    affordable = np.zeros(len(scores) * len(basis))
    for price in PRICES:
        found = minimize(objective, affordable, (price,), "L-BFGS-B", True, options={"maxiter": 30})
        if average - cells.recalls(chosen(found.x))[:, -1].mean() > BUDGET:
            break
        affordable = found.x
    return affordable.reshape(len(scores), -1)
