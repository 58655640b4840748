"""Move the thresholds, which costs little on average and can lift a weak cell a lot.

Scores are in units of their deviation. Each fold is scored with what the other folds chose.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from endebias.crossfit.design import Design
from endebias.crossfit.fit import Fit
from endebias.crossfit.model import Model
from endebias.robust.rows import Rows

SHARPNESS = 4.0  # of the softmax that stands in for the best class, so that recalls have slopes
USUAL_SHIFT = 0.2
SMALLEST_CATEGORY, MOST_CATEGORIES = 50, 100
GUARD = 300  # the penalty on lowering a cell that is weak, or making one weak

# From the recalls of all cells to a penalty, and its slope in each.
Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]
# From the rows that may be seen to linear functions, whose multiples may be added to the scores.
Basis = Callable[[np.ndarray], Model]


@dataclass(frozen=True)
class Cells:
    """Cells of class and group. A row's weight in one is its `mass` for the class × `member`."""

    mass: np.ndarray  # classes × rows
    member: np.ndarray  # rows × groups

    @property
    def sizes(self) -> np.ndarray:
        return (self.mass @ self.member).clip(1e-3)

    @property
    def worth(self) -> np.ndarray:
        """How many rows of weight 1 would measure each cell as well."""
        return self.sizes**2 / np.maximum(self.mass**2 @ self.member, self.sizes)

    def recalls(self, chosen: np.ndarray) -> np.ndarray:
        """`chosen` is 1 for the class that a model gives to a row."""
        return (self.mass * chosen) @ self.member / self.sizes


def equalise(fit: Fit, rows: Rows, posteriors: np.ndarray) -> Fit:
    """Make the classes equally often right in each group, as far as that can be measured.

    Prediction has no attribute, so a linear probe of it mixes the groups' thresholds.
    """
    sample = rows.sample[0]
    member = (sample.attribute[:, None] == np.unique(sample.attribute)).astype("f4")

    def penalty(cells: Cells, before: np.ndarray) -> Penalty:
        usual = before.clip(0.1, 0.9)
        trust = 1 / ((usual * (1 - usual) + 0.25) / cells.worth + 1e-4)

        def gaps(recalls: np.ndarray) -> tuple[float, np.ndarray]:
            gap = recalls - np.average(recalls, axis=0, weights=trust)
            return (trust * gap**2).sum() / 2, trust * gap

        return gaps

    basis = _probe(sample.design, member)
    return _shifted(fit, rows, posteriors, member, basis, penalty, USUAL_SHIFT**-2)


def hedge(fit: Fit, rows: Rows, posteriors: np.ndarray) -> Fit | None:
    """Without an attribute, any category of a table may be the group that matters.

    So lift the weak cells of them all, but none at another's cost.
    """
    X = rows.sample[0].design.features.X
    low, high = X.min(axis=0), X.max(axis=0)
    highs = (high == X).sum(axis=0)
    smaller = np.minimum(highs, len(X) - highs) * (highs + (low == X).sum(axis=0) == len(X))
    columns = np.argsort(-smaller, kind="stable")[:MOST_CATEGORIES]
    if not len(columns := columns[smaller[columns] >= SMALLEST_CATEGORY]):
        return None
    inside = np.column_stack([X[:, columns] == high[columns], np.ones(len(X))]).astype("f4")
    weights = np.zeros((len(columns) + 1, X.shape[1]))
    weights[np.arange(len(columns)), columns] = 1 / (high - low)[columns]
    indicators = Model(weights, np.append(-weights[:-1] @ X.mean(axis=0, dtype=float), 1))

    def penalty(cells: Cells, before: np.ndarray) -> Penalty:
        average, trust = before[:, -1].mean(), cells.worth / (cells.worth + 20)
        by_luck = average - 0.5 / np.sqrt(cells.worth)
        weakness = (trust * (by_luck - before).clip(0) ** 2).sum() + 1e-2

        def shortfalls(recalls: np.ndarray) -> tuple[float, np.ndarray]:
            weak = (by_luck - recalls).clip(0)
            lowered = (before.clip(max=average) - recalls).clip(0)
            value = (trust * (weak**2 / weakness + GUARD * lowered**2)).sum()
            return value, -2 * trust * (weak / weakness + GUARD * lowered)

        return shortfalls

    member = np.hstack([1 - inside[:, :-1], inside])
    return _shifted(fit, rows, posteriors, member, lambda _: indicators, penalty, 0.05)


def _probe(design: Design, values: np.ndarray) -> Basis:
    """A constant, and ridge regressions of `values` on the features."""
    width = design.Z.shape[1]
    constant = np.eye(1, width + 1, width)
    if values.shape[1] < 2 or sparse.issparse(design.Z):  # The latter is too wide to solve.
        return lambda _: Model(*design.space.restore(constant))
    Z, values = np.column_stack([design.Z, np.ones(len(values))]), values - values.mean(axis=0)
    gram, moment = Z.T @ Z + np.diag(np.append(np.full(width, 1e-4 * len(Z)), 1e-6)), Z.T @ values

    def fitted(seen: np.ndarray) -> Model:
        others = gram - Z[~seen].T @ Z[~seen], moment - Z[~seen].T @ values[~seen]
        return Model(*design.space.restore(np.vstack([constant, np.linalg.solve(*others).T])))

    return fitted


def _shifted(
    fit: Fit,
    rows: Rows,
    posteriors: np.ndarray,
    member: np.ndarray,
    basis: Basis,
    penalty: Callable[[Cells, np.ndarray], Penalty],
    ridge: float,
) -> Fit:
    """`posteriors` has the rows' classes, and then perhaps those that each fold may see."""
    (sample, kept), folds = rows.sample, rows.sample[0].design.folds
    fit = fit.standardised()
    scores = fit.held_out[:, kept].astype("f4")
    chosen = (scores.argmax(axis=0) == np.arange(len(scores))[:, None]).astype("f4")
    views = [np.ones(len(kept), bool), *folds.trains]
    bases = [basis(seen) for seen in views]
    functions = Fit.of((), bases[1:], lambda: bases[0], folds, sample.design).held_out.astype("f4")

    def solve(seen: np.ndarray, posterior: np.ndarray, basis: Model) -> Model:
        cells = Cells((posterior[:, kept] * sample.weights * seen).astype("f4"), member)
        sizes, of_recalls = cells.sizes, penalty(cells, cells.recalls(chosen))
        # The softmax only says how the recalls change: on skewed scores it misjudges their level.
        level = cells.recalls(chosen - softmax(SHARPNESS * scores, axis=0))

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            shifts = flat.reshape(len(scores), -1).astype("f4") @ functions
            soft = softmax(SHARPNESS * (scores + shifts), axis=0)
            value, slope = of_recalls((cells.mass * soft) @ member / sizes + level)
            pull = cells.mass * soft * ((slope / sizes).astype("f4") @ member.T)
            by_score = SHARPNESS * (pull - soft * pull.sum(axis=0))
            return value + ridge * flat @ flat / 2, (by_score @ functions.T).ravel() + ridge * flat

        start = np.zeros(len(scores) * len(functions))
        found: Any = minimize(
            objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 20}
        )
        shifts = found.x.reshape(len(scores), -1)
        return Model(shifts @ basis.weights, shifts @ basis.biases)

    posteriors = np.broadcast_to(posteriors, (len(views), *posteriors.shape[1:]))
    final, *models = map(solve, views, posteriors, bases)
    return fit + Fit.of((), models, lambda: final, folds, rows.design)
