"""Everything that `evaluate` finds. Each part is computed when it is first asked for."""

from dataclasses import asdict, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.metrics.comparison import Comparison
from endebias.metrics.eval_set import EvalSet, numbered
from endebias.metrics.intervals import Interval
from endebias.metrics.operating import OperatingPoint
from endebias.metrics.sample.checks import Checks, next_sample
from endebias.metrics.scorecard import Scorecard, write_scores
from endebias.metrics.squared_errors import SquaredErrors
from endebias.metrics.tallies import Tallies, mean_cost
from endebias.metrics.verdict import Verdict, judge

MOST_CELLS, MOST_STRATA_CLASSES = 2000, 20_000_000  # for estimates and comparisons
UNEVEN = 2  # how many times as often one model may give a class as the other, without a notice


class Evaluation:
    """What `evaluate` returns: `table`, `worst_group`, `gaps`, `verdict`, `as_json`, `to_check`."""

    def __init__(
        self,
        data: EvalSet,
        positions: np.ndarray,
        checks: Checks | None,
        point: OperatingPoint | None,
        seed: int,
        people: str | None = None,
    ) -> None:
        """`positions` are the scored rows' in the user's data, and `people` its units' column."""
        self.classes, self._people = data.classes, people
        self._data, self._positions, self._point = _at(point, data), positions, point
        self._checks, self._seed = checks, seed
        if checks or len(data.models) > 1:
            _check_size(self._data)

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
        """The score of the worst class, or group or cell of 25 rows, as (estimate, low, high)."""
        return Interval(*map(float, self._cards[0].worst_group()))

    @property
    def gaps(self) -> dict[str, Interval]:
        """The best group's score less the worst's, in all rows and within each class."""
        return {key: Interval(*map(float, gap)) for key, gap in self._cards[0].gaps().items()}

    @property
    def believes_labels(self) -> bool:
        """Whether the scores take the unchecked labels to be right, for want of a sample."""
        return not (self._checks and self._checks.is_sample)

    @cached_property
    def verdict(self) -> Verdict | None:
        """With a rival: its `outcome`, `sentence`, `better_for`, `worse_for` and `more_checks`."""
        if not self._comparison:
            return None
        return judge(self._cards[0], self._comparison, self._checks, self._costs is not None)

    def as_json(self) -> dict[str, Any]:
        """What `evaluate --out scores.json` writes."""
        found = Scorecard(self.table).as_json() | self._operating(0)
        if self._data.units is not None:
            found["people"] = {"column": self._people, "count": len(np.unique(self._data.units))}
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

    def write(self, path: Path) -> None:
        """The table as CSV, or everything as JSON."""
        write_scores(path, self.table, self.as_json())

    def to_check(self, budget: int) -> pd.DataFrame:
        """A random sample to check in order, then the lines of any earlier decisions.

        Fill in `checked` with the true label of each `row`, and give the frame as `decisions`.
        """
        data, checks = self._data, self._checks
        if not isinstance(budget, int | np.integer) or budget < 1:
            raise EndebiasError(f"The budget must be a whole number of rows, not {budget!r}.")
        _check_size(data)
        rows, tickets = next_sample(data, checks, budget, self._seed)
        checked = np.full(len(data), None if data.classes else np.nan)
        if checks:
            rows, tickets = (
                np.r_[rows, checks.tickets.index].astype(int),
                [*tickets, *checks.tickets],
            )
            labels = (
                np.array(data.classes, object)[checks.labels] if data.classes else checks.labels
            )
            checked[checks.known] = labels[checks.known]
        column = pd.Series(checked[rows], dtype=checked.dtype)
        return pd.DataFrame({"row": self._positions[rows], "checked": column, "design": tickets})

    @cached_property
    def _tallies(self) -> Tallies:
        return Tallies.of(self._data, self._checks, self._seed)

    @cached_property
    def _errors(self) -> SquaredErrors:
        return SquaredErrors.of(self._data, self._checks)

    @cached_property
    def _cards(self) -> list[Scorecard]:
        data, checks, models = self._data, self._checks, range(len(self._data.models))
        if checks and not checks.known.any():
            raise EndebiasError("No row is checked yet. Write each one's true label under checked.")
        if checks and not checks.is_sample:
            notice(
                "The checked rows are not a random sample, so they correct only themselves, and "
                "the other labels are believed. For true scores, draw a sample with --sample."
            )
        if not data.classes:
            if self.believes_labels:
                _doubt_tail(data, checks.labels if checks else data.labels)
            return [Scorecard.of_quantity(data, model, self._errors) for model in models]
        return [Scorecard.of_classes(data, model, self._tallies, checks) for model in models]

    @cached_property
    def _comparison(self) -> Comparison | None:
        data, card, rng = self._data, self._cards[0], np.random.default_rng([self._seed, 1])
        if len(data.models) < 2:
            return None
        if not data.classes:
            return Comparison.of_quantity(card, self._errors, rng)
        return Comparison.of_classes(card, data, self._tallies, self._checks, self._costs, rng)

    @property
    def _costs(self) -> np.ndarray | None:
        return self._point.costs(len(self._data.classes)) if self._point else None

    def _difference(self, gains: Interval) -> Interval:
        return gains if self._cards[0].sign > 0 else -gains

    def _operating(self, model: int) -> dict[str, Any]:
        if not (point := self._point):
            return {}
        flagged = float((self._data.models[model].values == point.flag).mean())
        found = asdict(point) | {"flag": self._data.classes[point.flag], "flagged": flagged}
        if self._costs is not None:
            found["cost"] = float(mean_cost(self._tallies.counts, self._costs)[model])
        return {"operating_point": found}


def _at(point: OperatingPoint | None, data: EvalSet) -> EvalSet:
    """Both models at one operating point, or a notice if they are far apart."""
    rivals = data.models[1:]
    if point:
        fixed = [model.probabilities is None for model in data.models]
        if fixed[0] and point.cost_ratio is None:
            raise EndebiasError("A share to flag needs a p_<class> for each class.")
        for name, model in compress(zip(("model", "rival"), data.models, strict=False), fixed):
            share = (model.values == point.flag).mean()
            notice(f"The {name} has no probabilities, so it stays as it is: it flags {share:.1%}.")
        return replace(data, models=[point.applied(model) for model in data.models])
    if rivals and len(data.classes) == 2:
        counts = np.array([np.bincount(m.values, minlength=2) for m in data.models])
        rare = counts.sum(axis=0).argmin()
        if counts[:, rare].max() > UNEVEN * counts[:, rare].min() + 10:
            notice(
                f"The model predicts {listed([data.classes[rare]])} for "
                f"{counted(counts[0, rare], 'row')}, and its rival for {counts[1, rare]:,}, so "
                "they differ in where they cut. To compare them at the same point, give "
                "--flag-share or --cost-ratio."
            )
    return data


def _doubt_tail(data: EvalSet, values: np.ndarray) -> None:
    """Normal errors put about a quarter of their squares in the largest twentieth."""
    losses = np.sort((data.models[0].values - values) ** 2)
    largest = losses[len(losses) - len(losses) // 20 :]
    if largest.sum() > 2 / 3 * losses.sum():
        notice(
            f"{largest.sum() / losses.sum():.0%} of the squared error comes from "
            f"{counted(len(largest), 'row')}. If those values are wrong, the scores favour a model "
            "that has learnt such errors. A checked sample would settle it."
        )


def _check_size(data: EvalSet) -> None:
    if not data.classes:
        return
    cells, strata = np.prod(data.shape), numbered(data.groups, *data.opinions.T).max() + 1
    if cells > MOST_CELLS or strata * len(data.classes) > MOST_STRATA_CLASSES:
        raise EndebiasError(
            f"Samples and comparisons are limited to {MOST_CELLS:,} groups × classes and "
            f"{MOST_STRATA_CLASSES:,} strata × classes. Here are {data.shape[0]:,} groups, "
            f"{len(data.classes):,} classes and {strata:,} strata."
        )
