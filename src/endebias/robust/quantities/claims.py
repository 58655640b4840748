"""Held-out scores that rest on no inferred value, with 95% intervals; and what to beware of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from endebias.metrics.scores import small_groups
from endebias.robust.quantities.inference import FEWEST_TO_JUDGE, FEWEST_VALUES
from endebias.robust.quantities.method import Outcome
from endebias.robust.quantities.referee import MANY_SURPRISES

Interval = tuple[float, float, float]


def held_out_scores(outcome: Outcome) -> pd.DataFrame:
    """On the values as given, and on the checked rows; for the anchor, and for the final model."""
    rows, lines = outcome.rows, {}
    for name, y in (("as given", rows.y), ("checked", rows.checked)):
        scored = ~np.isnan(y)
        parts = [values[scored] for values in (rows.attribute, rows.weights, outcome.unit)]
        for model, guesses in (("plain", outcome.plain), ("robust", outcome.held_out)):
            for score, interval in _scores((guesses - y)[scored], *parts) if scored.any() else ():
                lines[name, model, score] = interval
    table = pd.DataFrame(lines, ["estimate", "low", "high"]).T
    return table.rename_axis(["labels", "model", "score"])


def loss_interval(
    losses: np.ndarray, weights: np.ndarray, unit: np.ndarray, tail: float = 0.025
) -> Interval:
    """Student's over the units, for the mean's logarithm, since losses are skewed."""
    shares, unit = weights / weights.sum(), np.unique(unit, return_inverse=True)[1]
    estimate = shares @ losses
    if not unit.any() or not estimate:
        return estimate, 0.0, np.inf if estimate else 0.0
    relative = np.linalg.norm(np.bincount(unit, shares * (losses / estimate - 1)))
    factor = np.exp(stats.t.isf(tail, unit.max()) * relative * np.sqrt(1 + 1 / unit.max()))
    return estimate, estimate / factor, estimate * factor


def _scores(
    errors: np.ndarray, group: np.ndarray, weights: np.ndarray, unit: np.ndarray
) -> Iterator[tuple[str, Interval]]:
    yield "mae", loss_interval(np.abs(errors), weights, unit)
    yield "mse", loss_interval(errors**2, weights, unit)
    group = np.unique(group, return_inverse=True)[1]
    too_small = small_groups(np.bincount(group))
    members = [group == each for each in range(group.max() + 1) if each not in too_small]
    parts = [(errors[rows] ** 2, weights[rows], unit[rows]) for rows in members]
    estimate, _, high = np.max([loss_interval(*part) for part in parts], axis=0)
    # The greatest of several estimates runs high, so the lower ends must hold together.
    low = max(loss_interval(*part, 0.025 / len(parts))[1] for part in parts)
    yield "worst_group", (estimate, low, high)


def grave_cautions(outcome: Outcome, no_signal_advice: str) -> Iterator[str]:
    rows, (y, weights) = outcome.rows, outcome.belief.repaired(outcome.rows)
    if not outcome.judged:
        yield (
            f"Too few rows to judge: {FEWEST_TO_JUDGE} with {FEWEST_VALUES} different values are "
            "needed, apart from zeros and other heaps. All but placeholders are believed."
        )
    elif np.average((outcome.held_out - y) ** 2, weights=weights) >= np.cov(y, aweights=weights):
        yield (
            "The inputs do not predict the value on held-out rows, so the model is no better than "
            f"a constant. Is an informative column missing? {no_signal_advice}"
        ).strip()
    if 0 < outcome.share < 1:
        yield (
            "Some values look like gross errors, but a long tail explains them nearly as well, so "
            "the model goes half way. Checking the audit's first 20 rows would settle it."
        )
    plain, robust = ((guess - rows.checked) ** 2 for guess in (outcome.plain, outcome.held_out))
    worse = (robust - plain)[~np.isnan(rows.checked)]
    if len(worse) > 9 and worse.mean() > 2.5 * stats.sem(worse) > 0:
        yield (
            "On the checked rows the plain model has the smaller squared error. Unless those rows "
            "were picked for being extreme, compare it with --trust-labels, or flips='none'."
        )


def mild_cautions(outcome: Outcome) -> Iterator[str]:
    if not outcome.judged:
        return
    if (surprises := outcome.belief.surprise.mean()) > MANY_SURPRISES:
        yield (
            f"About {surprises:.0%} of the values are far from their forecasts, but ordinary for "
            "the column. They may be wrong or just hard to predict, and are not accused."
        )
    y, weights = outcome.belief.repaired(outcome.rows)
    squares = np.sort(np.isnan(outcome.rows.checked) * weights * (outcome.held_out - y) ** 2)
    if len(y) >= 200 and squares[-len(y) // 50 :].sum() > squares.sum() / 2:
        yield (
            "Of the values that were believed, a fiftieth make most of the squared error. Errors "
            "can hide in so long a tail: check the most extreme values."
        )
