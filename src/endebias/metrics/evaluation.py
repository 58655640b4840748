"""Everything that `evaluate` finds. Each part is computed when it is first asked for."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.metrics.bounds import Interval
from endebias.metrics.checks import Checks, Decisions, next_sample
from endebias.metrics.comparison import Comparison
from endebias.metrics.exam import Exam, numbered
from endebias.metrics.operating import OperatingPoint
from endebias.metrics.scorecard import Scorecard
from endebias.metrics.tallies import Tallies, mean_cost
from endebias.metrics.verdict import Verdict, judge

MOST_CELLS, MOST_STRATA_CLASSES = 2000, 20_000_000  # for estimates and comparisons
UNEVEN = 2  # how many times as often one model may give a class as the other, without a notice


class Evaluation:
    """What `evaluate` returns: `table`, `worst_group`, `gaps`, `verdict`, `as_json`, `to_check`."""

    def __init__(
        self,
        exam: Exam,
        positions: np.ndarray,
        decisions: Decisions | None,
        point: OperatingPoint | None,
        seed: int,
    ) -> None:
        """`positions` are those of the exam's rows in the user's data."""
        self._exam, self._positions, self._point = _at(point, exam), positions, point
        self._decisions, self._seed = decisions, seed
        self._checks = Checks.of(decisions) if decisions else None
        if exam.classes and (decisions or len(exam.models) > 1):
            _check_size(self._exam)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A line for all rows, each group and each class in it; with a rival, the differences."""
        card, *rivals = self._cards
        if not self._comparison:
            return card.lines
        change = self._difference(self._comparison.shown.lines)
        return card.lines.assign(
            against=rivals[0].lines[card.score],
            difference=change.estimate,
            difference_low=change.low,
            difference_high=change.high,
        )

    @property
    def worst_group(self) -> Interval:
        """The score of the worst cell of 25 rows or more, as (estimate, low, high)."""
        return Interval(*map(float, self._cards[0].worst_group()))

    @property
    def gaps(self) -> dict[str, Interval]:
        """The best group's score less the worst's, in all rows and within each class."""
        return {key: Interval(*map(float, gap)) for key, gap in self._cards[0].gaps().items()}

    @cached_property
    def verdict(self) -> Verdict | None:
        """With a rival: its `outcome`, `sentence`, `better_for`, `worse_for` and `more_checks`."""
        if not self._comparison:
            return None
        return judge(self._cards[0], self._comparison, self._checks, self._costs is not None)

    def as_json(self) -> dict[str, Any]:
        """What `evaluate --out scores.json` writes."""
        found = Scorecard(self.table).as_json() | self._operating(0)
        if self._checks:
            found["checks"] = self._checks.counts()
        if self._comparison and self.verdict:
            gains, rival = self._comparison.shown, self._cards[1]
            overall = {rival.score: self._difference(gains.lines).at(0)}
            costs = {} if self._costs is None else {"cost": -gains.overall}
            worst = {"worst_group": self._difference(gains.worst_group)} if rival.keys else {}
            found["against"] = rival.as_json() | self._operating(1)
            found["difference"] = {k: v.as_json() for k, v in (overall | costs | worst).items()}
            found["verdict"] = asdict(self.verdict)
        return found

    def to_check(self, budget: int) -> pd.DataFrame:
        """A random sample to check in order, then the lines of any earlier decisions.

        Fill in `checked` with the true class of each `row`, and give the frame as `decisions`.
        """
        exam, checks = self._exam, self._checks
        if not exam.classes:
            raise EndebiasError("The target is a quantity, and checked rows need classes.")
        if not isinstance(budget, int | np.integer) or budget < 1:
            raise EndebiasError(f"The budget must be a whole number of rows, not {budget!r}.")
        _check_size(exam)
        rows, tickets = next_sample(exam, checks, budget, self._seed)
        lines = pd.DataFrame({"row": rows, "design": tickets})
        known = checks.known if checks else np.full(len(exam.labels), -1)
        if checks and self._decisions:
            earlier = pd.DataFrame({"row": self._decisions.rows, "design": self._decisions.texts})
            seen = earlier.row.isin([*np.flatnonzero(known >= 0), *checks.sampled.row])
            earlier = earlier[seen].sort_values("design", key=lambda t: t != "", kind="stable")
            lines = pd.concat([lines, earlier.drop_duplicates("row")], ignore_index=True)
        checked = pd.Series(np.array([*exam.classes, None], object)[known[lines.row]], dtype=object)
        return pd.DataFrame(
            {"row": self._positions[lines.row], "checked": checked, "design": lines.design}
        )

    @cached_property
    def _tallies(self) -> Tallies:
        if self._checks and not (self._checks.known >= 0).any():
            raise EndebiasError("No row is checked yet. Write each one's true class under checked.")
        if self._checks and not len(self._checks.checked) and (self._checks.known < 0).any():
            notice(
                "The checked rows are not a random sample, so they correct only themselves, and "
                "the other labels are believed. For true scores, draw a sample with --sample."
            )
        return Tallies.of(self._exam, self._checks, np.random.default_rng([self._seed, 0]))

    @cached_property
    def _cards(self) -> list[Scorecard]:
        exam, models = self._exam, range(len(self._exam.models))
        if not exam.classes:
            return [Scorecard.of_quantity(exam, model) for model in models]
        return [Scorecard.of_classes(exam, model, self._tallies, self._checks) for model in models]

    @cached_property
    def _comparison(self) -> Comparison | None:
        exam, rng = self._exam, np.random.default_rng([self._seed, 1])
        if len(exam.models) < 2:
            return None
        if not exam.classes:
            return Comparison.of_quantity(self._cards[0], exam, rng)
        return Comparison.of_classes(self._cards[0], self._tallies, self._costs, rng)

    @property
    def _costs(self) -> np.ndarray | None:
        return self._point.costs(len(self._exam.classes)) if self._point else None

    def _difference(self, gains: Interval) -> Interval:
        return gains if self._cards[0].sign > 0 else -gains

    def _operating(self, model: int) -> dict[str, Any]:
        if not (point := self._point):
            return {}
        flagged = float((self._exam.models[model].predictions == point.flag).mean())
        found = asdict(point) | {"flag": self._exam.classes[point.flag], "flagged": flagged}
        if self._costs is not None:
            found["cost"] = float(mean_cost(self._tallies.counts, self._costs)[model])
        return {"operating_point": found}


def _at(point: OperatingPoint | None, exam: Exam) -> Exam:
    """Both models at one operating point, or a notice if they are far apart."""
    model, *rivals = exam.models
    if point and rivals and rivals[0].probabilities is None:
        share = (rivals[0].predictions == point.flag).mean()
        notice(f"The rival has no probabilities, so it stays as it is: it flags {share:.1%}.")
        return replace(exam, models=[point.answers(model), *rivals])
    if point:
        return replace(exam, models=[point.answers(answers) for answers in exam.models])
    if rivals and len(exam.classes) == 2:
        counts = np.array([np.bincount(m.predictions, minlength=2) for m in exam.models])
        rare = counts.sum(axis=0).argmin()
        if counts[:, rare].max() > UNEVEN * counts[:, rare].min() + 10:
            notice(
                f"The model predicts {listed([exam.classes[rare]])} for "
                f"{counted(counts[0, rare], 'row')}, and its rival for {counts[1, rare]:,}, so "
                "they differ in where they cut. To compare them at the same point, give "
                "--flag-share or --cost-ratio."
            )
    return exam


def _check_size(exam: Exam) -> None:
    cells, strata = np.prod(exam.shape), numbered(exam.groups, *exam.opinions.T).max() + 1
    if cells > MOST_CELLS or strata * len(exam.classes) > MOST_STRATA_CLASSES:
        raise EndebiasError(
            f"Samples and comparisons are limited to {MOST_CELLS:,} groups × classes and "
            f"{MOST_STRATA_CLASSES:,} strata × classes. Here are {exam.shape[0]:,} groups, "
            f"{len(exam.classes):,} classes and {strata:,} strata."
        )
