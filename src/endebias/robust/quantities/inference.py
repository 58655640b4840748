"""Which values are wrong? Forecasts and the mixture improve each other, and the referee rules."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from endebias.robust.quantities import referee, repeats
from endebias.robust.quantities.belief import Belief, Rows
from endebias.robust.quantities.learners import Design, Learner, linear
from endebias.robust.quantities.mixture import Mixture, Values
from endebias.robust.quantities.skewed import Skewed, spread
from endebias.robust.quantities.slips import (
    DECIMAL,
    OTHER_UNITS,
    WILD,
    Slip,
    checked_slips,
    last_digit,
)

FEWEST_TO_JUDGE, FEWEST_VALUES = 50, 4  # rows and different values, apart from heaps
FINEST = 0.03  # of the values' spread: no error below it is gross, however exact the forecasts
MOST_ROWS = 3000  # to fit the mixture on; the verdicts and the referee's last word cover all
UNHEARD_OF = 0.05  # wild values in a whole table, on each side, that the sceptic expects
# The first guess is bold, since a long tail that has once taken errors in does not let them go.
FIRST_ODDS = {WILD[0]: 0.1, WILD[1]: 0.01, Slip(10.0): 0.1, Slip(100.0): 0.01, Slip(1000.0): 0.01}


@dataclass(frozen=True)
class Inference:
    sceptical: Belief
    full: Belief
    shares: np.ndarray  # of `full` that the referee allows: for each fold, and last for all rows
    placeholders: list[float]
    heaps: list[float]  # common values, such as zero, that are believed wherever they stand
    forecast: np.ndarray
    right: Skewed | None  # None if there were too few rows to judge

    def belief(self, share: float) -> Belief:
        return self.sceptical.towards(self.full, share)


def infer(
    rows: Rows, design: Design, learner: Learner, trusted: bool, rng: np.random.Generator
) -> Inference:
    y, forecast = rows.y, _rough_forecast(design, rows.given, rows.weights)
    codes = [] if trusted else repeats.placeholders(y, rows.checked, forecast)
    measured = ~np.isin(y, codes)
    heaps = repeats.heaps(y[measured])
    judged, believing = measured & ~np.isin(y, heaps), Belief.in_all(measured)
    unmoved = np.zeros(design.folds.fold.max() + 2)
    if judged.sum() < FEWEST_TO_JUDGE or len(np.unique(y[judged])) < FEWEST_VALUES:
        return Inference(believing, believing, unmoved, codes, heaps, forecast, None)

    weights, digit = rows.weights * judged, np.zeros(len(y))
    digit[judged] = last_digit(y[judged])
    if not judged.all():
        forecast = _rough_forecast(design, rows.given, weights)
    step = (FINEST * np.abs(y).clip(max=spread(y[judged]))).clip(repeats.resolution(y[judged]))
    blur = step * rng.uniform(-0.5, 0.5, len(y))
    checked = checked_slips(y, rows.checked, spread((y - forecast)[judged]))
    values = Values(y, forecast, blur, checked, digit, weights, np.ones(len(y)))
    kept, stand_for = _sample(values, rng)

    def sample() -> Values:
        return replace(values.take(kept), weights=stand_for)

    def belief(mixture: Mixture) -> Belief:
        chances = mixture.posterior(replace(values, blur=0 * blur)) * judged
        chances[0] += measured & ~judged
        return Belief(mixture.slips, chances, np.zeros(len(y)))

    seen = [Slip(factor) for factor in np.unique(checked[judged]).tolist() if abs(factor) > 0]
    odds = dict.fromkeys((slip for slip in seen if slip.factor != 1), 0.01) | FIRST_ODDS
    right = Skewed.around(forecast[judged], y[judged])
    mixture = Mixture(right, {} if trusted else odds, UNHEARD_OF / len(y)).fitted(sample())
    for each, factors in ((linear, DECIMAL), (learner, OTHER_UNITS)):
        forecast, right = _forecast(design, each, belief(mixture), rows, values, mixture.right)
        exposure = _exposure(design, belief(mixture).wrong, rows.attribute, weights)
        values = replace(values, forecast=forecast, exposure=exposure)
        rare = [s for s, odds in mixture.odds.items() if s.factor and odds * len(y) < 0.3]
        mixture = replace(mixture.without(*rare), right=right).fitted(sample())
        if not trusted:
            mixture = referee.widened(mixture, factors, sample())
    if trusted:
        return Inference(believing, believing, unmoved, codes, heaps, forecast, mixture.right)

    mixture = referee.pruned(mixture, sample())
    sceptic = referee.sceptic(mixture, sample())
    shares = referee.shares(mixture, sceptic, values, design.folds.fold)
    sceptical, full = (belief(each).excusing(sceptic.odds, y) for each in (sceptic, mixture))
    right = (mixture if shares[-1] else sceptic).right
    return Inference(sceptical, full, shares, codes, heaps, forecast, right)


def _rough_forecast(design: Design, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From the values' ranks, which no wild value can drag far."""
    used, scores = weights > 0, np.zeros(len(y))
    scores[used] = stats.norm.ppf((stats.rankdata(y[used]) - 0.5) / used.sum())
    held_out = linear(design, scores, weights).held_out
    return np.interp(held_out, np.sort(scores[used]), np.sort(y[used]))


def _forecast(
    design: Design, learner: Learner, belief: Belief, rows: Rows, values: Values, right: Skewed
) -> tuple[np.ndarray, Skewed]:
    """Learnt on the straightened scale, unless a line on the plain one fits better even there."""
    straight, (plain, weights) = belief.repaired(rows, right.straighten)[0], belief.repaired(rows)
    weights = weights * (values.weights > 0)
    line = right.straighten(linear(design, plain, weights).held_out)
    options = (learner(design, straight, weights).held_out, line)
    best = min(options, key=lambda option: np.abs(option - straight) @ weights)
    sure = weights > np.median(weights[weights > 0]) / 2
    # Not far beyond the believed values, and not across zero, where the scale is steepest.
    ends = np.array([plain[sure].min(), plain[sure].max()])
    margin = np.minimum(np.abs(ends), np.ptp(ends)) / 2
    forecast = right.unstraighten(best).clip(ends[0] - margin[0], ends[1] + margin[1])
    return forecast, Skewed.around(forecast[sure], (plain + values.blur)[sure], right.theta)


def _exposure(
    design: Design, wrong: np.ndarray, attribute: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Slips gather in some rows: as far as the inputs foresee it, and in the given groups."""
    usual = np.average(wrong, weights=weights) + 1e-9
    risk = linear(design, wrong, weights).held_out.clip(usual / 5)
    found, expected = (np.bincount(attribute + 1, each * weights) for each in (wrong, risk))
    risk = (risk * ((found + 5) / (expected + 5))[attribute + 1]).clip(max=0.6)
    odds = risk / (1 - risk)
    return odds / np.average(odds, weights=weights)


def _sample(values: Values, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and weights by which they stand for all. The extreme and the checked are among them."""
    rows = np.flatnonzero(values.weights)
    ranks = stats.rankdata((values.y - values.forecast)[rows], "ordinal")
    from_end = np.minimum(ranks, len(rows) + 1 - ranks)
    chance = (MOST_ROWS / np.minimum(len(rows), 50 * from_end)).clip(max=1)
    chance[~np.isnan(values.checked[rows])] = 1
    kept = rng.random(len(rows)) < chance
    return rows[kept], (values.weights[rows] / chance)[kept]
