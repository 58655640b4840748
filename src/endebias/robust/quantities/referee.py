"""The referee: which slips do the data demand, and how far may the model allow for them?

Held-out squared error would favour a model of the wrong values, and absolute error the median.
So it compares likelihoods, around held-out forecasts, with a sceptic who believes in a long tail
and in next to no wrong values. Checked rows enter both with what their check showed.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from endebias.metrics.scores import FEWEST_ROWS
from endebias.robust.quantities.learners import Design, linear
from endebias.robust.quantities.mixture import Mixture, Values
from endebias.robust.quantities.skewed import Skewed
from endebias.robust.quantities.slips import Slip

DOUBTFUL, CONVINCING = 3.0, 6.0  # gains in log-likelihood, to go half and all the way
MISFIT = 0.02  # a further gain for each accused row: among many rows, any misfit is significant
CLEAR_CUT = 0.9  # the mean chance of a slip among the rows that it accuses
FAR_OUT = 2.0  # standard deviations of the believed values
MANY_SURPRISES = 0.01  # a share of the rows; only more are mentioned, or may be discounted
OVERWHELMING = 200.0  # a gain that is not worth a refit to confirm


def widened(mixture: Mixture, factors: Iterable[float], values: Values) -> Mixture:
    """With those of the `factors` that would explain most, if they explain anything."""
    slips = [Slip(factor) for factor in factors if Slip(factor) not in mixture.odds]
    ratios = mixture.log_densities(values, slips) - mixture.log_likelihoods(values)
    rates = np.array([0.002, 0.02])[:, None, None]
    gains = (np.log1p(rates * np.expm1(ratios.clip(max=30))) @ values.weights).max(axis=0)
    best = {slips[at]: 0.01 for at in np.argsort(-gains)[:3] if gains[at] > 1}
    return replace(mixture, odds=best | mixture.odds).fitted(values) if best else mixture


def pruned(mixture: Mixture, values: Values) -> Mixture:
    """Without the slips that do not earn their place, tried from the weakest."""

    def surplus(slip: Slip, fewer: Mixture) -> float:
        accused = mixture.odds[slip] * values.weights.sum()
        return _lead(mixture, fewer, values) @ values.weights - DOUBTFUL - MISFIT * accused

    for slip in sorted(mixture.odds, key=lambda slip: surplus(slip, mixture.without(slip))):
        fewer = mixture.without(slip)
        if (first := surplus(slip, fewer)) < 0:
            mixture = fewer
        elif slip.factor and not stands_out(slip, mixture, values):
            mixture = fewer.fitted(values)
        elif first < OVERWHELMING and surplus(slip, fewer := fewer.fitted(values)) < 0:
            mixture = fewer
    return mixture.fitted(values)


def stands_out(slip: Slip, mixture: Mixture, values: Values) -> bool:
    """Whether more marks its rows as wrong than that they are hard to predict."""
    posterior = mixture.posterior(values)
    chance = posterior[mixture.slips.index(slip)]
    accused, believed = chance * values.weights + 1e-12, posterior[0] * values.weights + 1e-12
    distance = np.abs(values.y - values.forecast)
    usual = np.quantile(distance, 0.5, weights=accused, method="inverted_cdf")
    return bool(
        usual > FAR_OUT * np.sqrt(np.cov(values.y, aweights=believed, ddof=0))
        or np.average(1 - posterior[0], weights=accused) > CLEAR_CUT
        or chance[~np.isnan(values.checked)].sum() > 1.5
    )


def sceptic(mixture: Mixture, values: Values) -> Mixture:
    """The best case against the slips that stand out. Its tail need not start at zero."""
    alleged = [slip for slip in mixture.odds if slip.factor or stands_out(slip, mixture, values)]
    if not alleged:
        return mixture
    cases = (
        replace(mixture.without(*alleged), right=right).fitted(values)
        for right in (mixture.right, *Skewed.elsewhere(values.forecast, values.y))
    )
    return max(cases, key=lambda case: case.log_likelihoods(values) @ values.weights)


def balance(design: Design, y: np.ndarray, weights: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Weights that even the groups out not at all, half or wholly: whichever does best held out."""
    group = np.unique(group, return_inverse=True)[1]
    if not group.any():
        return np.ones(len(y))
    sizes = np.bincount(group, weights).clip(FEWEST_ROWS)

    def loss(balancing: np.ndarray) -> float:
        errors = weights * (linear(design, y, weights * balancing).held_out - y) ** 2
        return errors.sum() / weights.sum() + (np.bincount(group, errors) / sizes).max()

    options = [sizes[group] ** -power for power in (0, 0.5, 1)]
    return min((option / option.mean() for option in options), key=loss)


def discounts(design: Design, y: np.ndarray, weights: np.ndarray, surprise: np.ndarray) -> bool:
    """Whether a fit without the surprising values keeps the mean, and predicts even them better."""
    if surprise.mean() <= MANY_SURPRISES:
        return False
    errors = [linear(design, y, each).held_out - y for each in (weights, weights * (1 - surprise))]
    plain, discounted = np.square(errors) @ weights
    return bool(discounted < plain and (errors[1] @ weights) ** 2 < 4 * plain)


def shares(mixture: Mixture, doubter: Mixture, values: Values, fold: np.ndarray) -> np.ndarray:
    """How far to go from the sceptic: for each fold by the other folds' rows, and then by all."""
    alleged = sum(odds for slip, odds in mixture.odds.items() if slip not in doubter.odds)
    by_fold = np.bincount(
        fold, (_lead(mixture, doubter, values) - MISFIT * alleged) * values.weights
    )
    others = (by_fold.sum() - by_fold) * len(by_fold) / max(len(by_fold) - 1, 1)
    return np.digitize([*others, by_fold.sum()], [DOUBTFUL, CONVINCING]) / 2


def _lead(mixture: Mixture, other: Mixture, values: Values) -> np.ndarray:
    return mixture.log_likelihoods(values) - other.log_likelihoods(values)
