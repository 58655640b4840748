"""Move the thresholds, which costs almost nothing on average and can lift a weak cell a lot.

Scores are in units of their deviation. Each fold is scored with what the other folds chose.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from endebias.crossfit.linear import Design
from endebias.robust.opinion import Opinion, Scorer
from endebias.robust.referee import Cells, choices

SHARPNESS = 4.0  # of the softmax that stands in for the best class, so that recalls have slopes
USUAL_SHIFT = 0.2
SMALLEST_CATEGORY, MOST_CATEGORIES = 50, 100
GUARD = 300  # the penalty on lowering a cell that is weak, or making one weak

# From the recalls of all cells to a penalty, and its slope in each.
Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Basis:
    """Linear functions of the features, of which any multiples may be added to the scores."""

    weights: np.ndarray
    biases: np.ndarray
    held_out: np.ndarray  # functions × rows


def equalise(opinion: Opinion, design: Design, cells: Cells) -> Opinion:
    """Make the classes equally often right in each group, as far as that can be measured.

    Prediction has no attribute, so a linear probe of it mixes the groups' thresholds.
    """
    chosen = choices(opinion.held_out)

    def penalty(seen: np.ndarray) -> Penalty:
        within = cells.within(seen)
        unknown = np.ptp(within.recalls(chosen).clip(0, 1), axis=0)  # over the range of the flips
        trust = 1 / (within.variances(chosen)[1] + unknown**2 / 2 + 0.25 / within.sizes[1] + 1e-4)

        def gaps(recalls: np.ndarray) -> tuple[float, np.ndarray]:
            gap = recalls - np.average(recalls, axis=0, weights=trust)
            return (trust * gap**2).sum() / 2, trust * gap

        return gaps

    basis, likeliest = _probe(design, cells.member), Cells(cells.mass[1], cells.member)
    return _shifted(opinion, design, basis, likeliest, penalty, USUAL_SHIFT**-2)


def hedge(opinion: Opinion, design: Design, X: np.ndarray, mass: np.ndarray) -> Opinion | None:
    """Without an attribute, any category of a table may be the group that matters.

    So lift the weak cells of them all, but none at another's cost.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    highs = (high == X).sum(axis=0)
    smaller = np.minimum(highs, len(X) - highs) * (highs + (low == X).sum(axis=0) == len(X))
    columns = np.argsort(-smaller, kind="stable")[:MOST_CATEGORIES]
    if not len(columns := columns[smaller[columns] >= SMALLEST_CATEGORY]):
        return None
    inside = np.column_stack([X[:, columns] == high[columns], np.ones(len(X))]).astype("f4")
    weights, means = np.zeros((len(columns) + 1, X.shape[1])), np.append(inside.mean(0)[:-1], 0)
    weights[np.arange(len(columns)), columns] = 1 / (high - low)[columns]
    biases = np.append(-weights[:-1] @ X.mean(axis=0, dtype=float), 1)
    cells = Cells(mass.astype("f4"), np.hstack([1 - inside[:, :-1], inside]))

    def penalty(seen: np.ndarray) -> Penalty:
        within = cells.within(seen)
        before = within.recalls(choices(opinion.held_out))
        average, trust = before[:, -1].mean(), within.sizes / (within.sizes + 20)
        by_luck = average - 0.5 / np.sqrt(within.sizes)
        weakness = (trust * (by_luck - before).clip(0) ** 2).sum() + 1e-2

        def shortfalls(recalls: np.ndarray) -> tuple[float, np.ndarray]:
            weak = (by_luck - recalls).clip(0)
            lowered = (before.clip(max=average) - recalls).clip(0)
            value = (trust * (weak**2 / weakness + GUARD * lowered**2)).sum()
            return value, -2 * trust * (weak / weakness + GUARD * lowered)

        return shortfalls

    return _shifted(
        opinion, design, Basis(weights, biases, (inside - means).T), cells, penalty, 0.05
    )


def undo_overshoot(
    opinion: Opinion, design: Design, adjustment: np.ndarray, mass: np.ndarray
) -> Opinion:
    """A model can learn to oppose its logit adjustment. That shows within each class.

    Leaning on the cue is left alone: the posterior leans on it too, and cannot judge that.
    """
    says = adjustment - adjustment.mean(axis=0)
    within = says * mass.sum(axis=0) - (says @ mass.T / (mass.sum(axis=1) + 1e-9)) @ mass
    overshoot = -(opinion.held_out * within).sum()
    if overshoot <= 0 or sparse.issparse(design.Z):
        return opinion
    probe = _probe(design, says.T)
    undone = Opinion(Scorer(probe.weights[1:], probe.biases[1:]), probe.held_out[1:])
    # The model was given the adjustment once, so it can have opposed it at most once.
    return opinion + undone * (overshoot / max((undone.held_out * within).sum(), overshoot))


def _shifted(
    opinion: Opinion,
    design: Design,
    basis: Basis,
    cells: Cells,
    penalty: Callable[[np.ndarray], Penalty],
    ridge: float,
) -> Opinion:
    scores, functions = opinion.held_out.astype("f4"), basis.held_out.astype("f4")

    def solve(seen: np.ndarray) -> np.ndarray:
        within, of_recalls = cells.within(seen), penalty(seen)
        # The softmax only says how the recalls change: on skewed scores it misjudges their level.
        level = within.recalls(choices(scores) - softmax(SHARPNESS * scores, axis=0))

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            shifts = flat.reshape(len(scores), -1).astype("f4") @ functions
            chosen = softmax(SHARPNESS * (scores + shifts), axis=0)
            value, slope = of_recalls(within.recalls(chosen) + level)
            pull = within.mass * chosen * ((slope / within.sizes).astype("f4") @ within.member.T)
            by_score = SHARPNESS * (pull - chosen * pull.sum(axis=0))
            return value + ridge * flat @ flat / 2, (by_score @ functions.T).ravel() + ridge * flat

        start = np.zeros(len(scores) * len(functions))
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 20})
        return found.x.reshape(len(scores), -1)

    shifts = solve(np.ones(len(design.fold), bool))
    held_out = design.held_out(np.array([solve(rows) @ functions for rows in design.trains]))
    return opinion + Opinion(Scorer(shifts @ basis.weights, shifts @ basis.biases), held_out)


def _probe(design: Design, values: np.ndarray) -> Basis:
    """A constant, and ridge regressions of `values` on Z."""
    width = design.Z.shape[1]
    theta, held_out = np.eye(1, width + 1, width), np.ones((1, len(values)))
    if values.shape[1] > 1 and not sparse.issparse(design.Z):  # Else too wide to solve.
        Z, values = np.column_stack([design.Z, held_out[0]]), values - values.mean(axis=0)
        gram, moment = (
            Z.T @ Z + np.diag(np.append(np.full(width, 1e-4 * len(Z)), 1e-6)),
            Z.T @ values,
        )
        found = np.empty(values.shape)
        for part in ~design.trains:
            others = gram - Z[part].T @ Z[part], moment - Z[part].T @ values[part]
            found[part] = Z[part] @ np.linalg.solve(*others)
        theta = np.vstack([theta, np.linalg.solve(gram, moment).T])
        held_out = np.vstack([held_out, found.T])
    return Basis(*design.space.restore(theta), held_out)
