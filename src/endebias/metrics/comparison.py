"""Two models on the same rows: the first's score less the second's, with paired intervals."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from endebias.metrics.eval_set import EVERY, EvalSet
from endebias.metrics.intervals import DRAWS, Interval, effective_rows
from endebias.metrics.sample.checks import Checks
from endebias.metrics.scorecard import Scorecard
from endebias.metrics.squared_errors import SquaredErrors
from endebias.metrics.tallies import Tallies, accuracies, mean_cost

MOST_CONTENDERS = 20  # for each model's worst group


class Gains(NamedTuple):
    """How much better the model is than its rival, so that lower errors and costs are gains."""

    lines: Interval  # the scorecard's
    overall: Interval  # in cost if mistakes have costs, and otherwise the first line
    worst_group: Interval  # each model's own worst


@dataclass(frozen=True)
class Comparison:
    """The same gains, with intervals for different sources of chance."""

    by_checks: Gains | None  # which rows were checked, if a sample was
    by_rows: Gains  # which rows are the test rows
    by_both: Gains

    @classmethod
    def of_classes(
        cls,
        card: Scorecard,
        data: EvalSet,
        tallies: Tallies,
        checks: Checks | None,
        costs: np.ndarray | None,
        rng: np.random.Generator,
    ) -> Self:
        """`costs` has that of a mistake on a row of each class."""
        where, counts = tallies.lines(data.group is not None), tallies.counts
        scores = accuracies(counts[where])

        def gains(paired: np.ndarray, separate: np.ndarray, costly: np.ndarray) -> Gains:
            lines = _gain(scores, accuracies(paired[:, *where]))
            overall = lines.at(0)
            if costs is not None:
                overall = -_gain(mean_cost(counts, costs), mean_cost(costly, costs))
            return Gains(lines, overall, _worst(card, scores, accuracies(separate[:, *where])))

        # Other test rows would give other counts: a Dirichlet, under Jeffreys' prior.
        worths = _row_worths(data, checks, costs)

        def on_other_rows(counts: np.ndarray) -> Gains:
            shape = (DRAWS, *tallies.counts.shape)
            return gains(*(rng.gamma(worth * counts + 0.5, size=shape) for worth in worths))

        by_rows = on_other_rows(counts)
        if (draws := tallies.draws) is None:
            return cls(None, by_rows, by_rows)
        return cls(gains(draws, draws, draws), by_rows, on_other_rows(draws))

    @classmethod
    def of_quantity(cls, card: Scorecard, errors: SquaredErrors, rng: np.random.Generator) -> Self:
        scores = -np.array([mean.estimate for mean in errors.by_rows])

        def gains(noise: np.ndarray) -> Gains:
            lines = _gain(scores, scores + noise)
            return Gains(lines, lines.at(0), _worst(card, scores, scores + noise))

        by_rows = np.stack([mean.errors(rng) for mean in errors.by_rows], axis=1)
        if not errors.by_checks:
            return cls(None, gains(by_rows), gains(by_rows))
        by_checks = np.stack([mean.errors(rng) for mean in errors.by_checks], axis=1)
        return cls(gains(by_checks), gains(by_rows), gains(by_checks + by_rows))

    @property
    def shown(self) -> Gains:
        """With the same kind of interval as the scorecard has."""
        return self.by_checks or self.by_rows


def _row_worths(data: EvalSet, checks: Checks | None, costs: np.ndarray | None) -> np.ndarray:
    """What a row is worth beside an independent one, where people have several rows.

    There is an array like the tallies for each of a line's gain, each model's own score, and cost.
    """
    worths = np.ones((3, *np.add(data.shape, 1), 1))
    if data.units is None:
        return worths
    labels = checks.labels if checks else data.labels
    ours, theirs = (model.values for model in data.models)
    gain = 1.0 * (ours == labels) - (theirs == labels)
    cost = gain if costs is None else costs[labels] * gain
    values = gain, ours == labels, theirs == labels, ours == theirs, cost
    for cell, rows in data.by_cell(labels):
        each = [effective_rows(v[rows], *data.weights_and_units(rows)) / len(rows) for v in values]
        # Wrong labels hide how alike a person's rows are, so a sample takes the least of these.
        line, own = min(each) if checks else each[0], min(each)
        if cell == (EVERY, EVERY):  # It comes first, and stands in for cells without labels.
            worths[:] = np.reshape([line, own, own if checks else each[-1]], (3, 1, 1, 1))
        worths[:2, *cell, 0] = line, own
    return worths


def _gain(scores: np.ndarray, draws: np.ndarray) -> Interval:
    """From (..., models), and draws of them."""
    return Interval.around(scores[..., 0] - scores[..., 1], draws[..., 0] - draws[..., 1])


def _worst(card: Scorecard, scores: np.ndarray, draws: np.ndarray) -> Interval:
    """One least less another: the bounds of `Interval.least`, on each pair of contenders."""
    lines, counted = card.candidates()
    scores, draws = scores[lines], np.where(np.isnan(draws), scores, draws)[:, lines]

    def contenders(model: int) -> tuple[np.ndarray, np.ndarray]:
        cells = Interval.around(scores[:, model], draws[..., model])
        order = np.argsort(cells.low)
        order = order[cells.low[order] <= cells.high[counted].min()]
        sure = order[counted[order]][:MOST_CONTENDERS]
        return sure, np.union1d(sure, order[:MOST_CONTENDERS])

    def pairs(ours: np.ndarray, theirs: np.ndarray) -> Interval:
        drawn = draws[:, ours, :1] - draws[:, None, theirs, 1]
        return Interval.around(scores[ours, :1] - scores[theirs, 1], drawn)

    (ours, maybe_ours), (theirs, maybe_theirs) = contenders(0), contenders(1)
    estimate = scores[counted, 0].min() - scores[counted, 1].min()
    low = pairs(maybe_ours, theirs).among(len(theirs)).low.min(axis=0).max()
    high = pairs(ours, maybe_theirs).among(len(ours)).high.max(axis=1).min()
    return Interval(estimate, min(low, estimate), max(high, estimate))
