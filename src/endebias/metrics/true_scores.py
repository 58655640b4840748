"""What a random sample of checks says of all the rows. Nothing rests on a model of wrong labels.

>>> from endebias.metrics.sample.checks import next_sample
>>> truth = np.arange(2000) % 2
>>> given = np.where(np.arange(2000) % 5 == 0, 1 - truth, truth)
>>> data = EvalSet(given, ["no", "yes"], None, [Predictions(truth)])
>>> rows, tickets = next_sample(data, None, budget=100, seed=0)
>>> checked = np.where(np.isin(np.arange(2000), rows), truth, -1)
>>> share = wrong_share(data, Checks.of(data, checked, rows, tickets))
>>> bool(share.low < 0.2 < share.high)
True
"""

from dataclasses import replace

import numpy as np

from endebias.metrics.eval_set import EVERY, EvalSet, Predictions
from endebias.metrics.intervals import Interval
from endebias.metrics.sample.checks import Checks
from endebias.metrics.scorecard import scorecard
from endebias.metrics.tallies import Tallies, accuracies


def true_score(data: EvalSet, checks: Checks, seed: int = 0) -> Interval | None:
    """The first model's accuracy, or mean squared error, on these rows. None without a sample."""
    if not checks.is_sample:
        return None
    card = scorecard(data, checks, seed)
    return Interval(*map(float, card.lines.loc[0, [card.score, "low", "high"]]))


def wrong_share(data: EvalSet, checks: Checks, seed: int = 0) -> Interval | None:
    """Of the labels as they were given. None without a sample."""
    wrong = checks.labels != data.labels
    if checks.known.all():
        return Interval(*[float(wrong.mean())] * 3)
    if checks.checked.empty:
        return None
    if not data.classes:  # A value is right or wrong, and the weights make up for the design.
        weights = np.where(checks.known, checks.weights(data) - 1, 0)
        trials = weights.sum() ** 2 / (weights**2).sum()
        rest = Interval.wilson(np.average(wrong, weights=weights) * trials, trials)
        return Interval(*(float(wrong.mean() + part * (~checks.known).mean()) for part in rest))
    # The labels are scored as a model would be, and the real one sorts the rows into strata.
    tallies = Tallies.of(
        replace(data, models=[Predictions(data.labels), data.models[0]]), checks, seed
    )
    assert tallies.draws is not None
    estimate, draws = (
        1 - accuracies(c[..., EVERY, EVERY, :]) for c in (tallies.counts, tallies.draws)
    )
    return Interval(*map(float, Interval.around(estimate, draws).at(0)))
