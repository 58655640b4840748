"""Two models on the same rows: the first's score less the second's, with paired intervals."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.metrics.bounds import Interval
from endebias.metrics.exam import Exam
from endebias.metrics.scorecard import Scorecard, parts
from endebias.metrics.tallies import DRAWS, Tallies, accuracies, mean_cost

MOST_CONTENDERS = 20  # for each model's worst cell


@dataclass(frozen=True)
class Gains:
    """How much better the model is than its rival, so that lower errors and costs are gains."""

    lines: Interval  # the scorecard's
    overall: Interval  # in cost if mistakes have costs, and otherwise the first line
    worst_group: Interval  # each model's own worst

    @classmethod
    def of(cls, scores: np.ndarray, draws: np.ndarray, card: Scorecard) -> Self:
        """From lines × models, and draws of them. The last line is the overall score."""
        draws = np.where(np.isnan(draws), scores, draws)
        gains = Interval.around(scores[:, 0] - scores[:, 1], draws[..., 0] - draws[..., 1])
        cells, counted = card.cells()
        worst = _worst(scores[cells], draws[:, cells], counted)
        return cls(gains.at(np.s_[:-1]), gains.at(-1), worst)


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
        tallies: Tallies,
        costs: np.ndarray | None,
        rng: np.random.Generator,
    ) -> Self:
        """`costs` has that of a mistake on a row of each class."""
        groups, classes = tallies.lines("group" in card.keys)

        def scores(counts: np.ndarray) -> np.ndarray:
            lines = accuracies(counts[..., groups, classes, :])
            overall = lines[..., 0, :] if costs is None else -mean_cost(counts, costs)
            return np.concatenate([lines, overall[..., None, :]], axis=-2)

        def gains(draws: np.ndarray) -> Gains:
            return Gains.of(scores(tallies.counts), scores(draws), card)

        # Other test rows would give other counts: a Dirichlet, under Jeffreys' prior.
        by_rows = gains(rng.gamma(tallies.counts + 0.5, size=(DRAWS, *tallies.counts.shape)))
        if tallies.draws is None:
            return cls(None, by_rows, by_rows)
        return cls(gains(tallies.draws), by_rows, gains(rng.gamma(tallies.draws + 0.5)))

    @classmethod
    def of_quantity(cls, card: Scorecard, exam: Exam, rng: np.random.Generator) -> Self:
        """Each line's two mean squared errors follow Student's distribution."""
        errors = (np.array([model.predictions for model in exam.models]) - exam.labels) ** 2
        means, draws = [], []
        for _, rows in parts(exam):
            spread = np.cov(errors[:, rows] if len(rows) > 1 else np.tile(errors, 2)) / len(rows)
            noise = rng.multivariate_normal([0, 0], spread, DRAWS, check_valid="ignore")
            freedom = max(len(rows) - 1, 1)
            means.append(-errors[:, rows].mean(axis=1))
            draws.append(means[-1] + noise * np.sqrt(freedom / rng.chisquare(freedom, (DRAWS, 1))))
        scores, drawn = np.array([*means, means[0]]), np.stack([*draws, draws[0]], axis=1)
        gains = Gains.of(scores, drawn, card)
        return cls(None, gains, gains)

    @property
    def shown(self) -> Gains:
        """With the same kind of interval as the scorecard has."""
        return self.by_checks or self.by_rows


def _worst(scores: np.ndarray, draws: np.ndarray, counted: np.ndarray) -> Interval:
    """One least less another: the bounds of `Interval.least`, on each pair of contenders."""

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
