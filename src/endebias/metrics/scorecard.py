"""One model's scores for each group and class, with counts and 95% intervals."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.data.examples import Coded
from endebias.metrics.bounds import Interval
from endebias.metrics.checks import Checks
from endebias.metrics.confidence import probability_scores
from endebias.metrics.exam import Answers, Exam
from endebias.metrics.intervals import paired_interval
from endebias.metrics.scores import FEWEST_ROWS
from endebias.metrics.tallies import EVERY, Tallies, accuracies, right

ALL = "(all)"
WIDEST = 0.5  # an interval of accuracy that still measures something


@dataclass(frozen=True)
class Scorecard:
    lines: pd.DataFrame

    @classmethod
    def of(
        cls,
        y: np.ndarray,
        predictions: np.ndarray,
        probabilities: np.ndarray | None,
        classes: list[str] | None,
        group: Coded | None,
    ) -> Self:
        """On the labels as given. `y` and `predictions` are positions in `classes`, or values."""
        exam = Exam(y, classes or [], group, [Answers(predictions, probabilities)])
        if not classes:
            return cls.of_quantity(exam, 0)
        return cls.of_classes(exam, 0, Tallies.of(exam, None, np.random.default_rng(0)), None)

    @classmethod
    def of_quantity(cls, exam: Exam, model: int) -> Self:
        errors, lines = (exam.models[model].predictions - exam.labels) ** 2, []
        for group, rows in parts(exam):
            low, high = np.maximum(paired_interval(errors[rows]), 0)
            line = {"count": len(rows), "mse": errors[rows].mean(), "low": low, "high": high}
            lines.append(({"group": [*exam.group.names, ALL][group]} if exam.group else {}) | line)
        return cls(pd.DataFrame(lines))

    @classmethod
    def of_classes(cls, exam: Exam, model: int, tallies: Tallies, checks: Checks | None) -> Self:
        groups, classes = where = tallies.lines(exam.group is not None)
        counts, answers = tallies.counts[where], exam.models[model]
        hits, sizes = right(counts)[:, model], counts.sum(axis=1)
        answered = np.zeros(tallies.counts.shape[:2])
        for group in (exam.groups, np.full_like(exam.groups, EVERY)):
            np.add.at(answered, (group, answers.predictions), 1)
        answered[answered == 0] = np.nan
        if tallies.draws is None:
            accuracy, precision = (Interval.wilson(hits, n) for n in (sizes, answered[where]))
        else:
            draws = tallies.draws[:, groups, classes]
            accuracy = Interval.around(hits / sizes, accuracies(draws)[..., model])
            precision = Interval.around(hits, right(draws)[..., model])
            precision = Interval(*(part / answered[where] for part in precision))

        names = {"group": np.array([*exam.group.names, ALL], object)[groups]} if exam.group else {}
        names["label"] = np.array([*exam.classes, ALL], object)[classes]
        lines = pd.DataFrame(names).assign(count=sizes.round().astype(int))
        lines[["accuracy", "low", "high"]] = np.transpose(accuracy)
        if answers.probabilities is not None:
            scores = probability_scores(exam, answers.probabilities, checks, parts(exam))
            lines = lines.join(scores.reindex(groups).reset_index(drop=True)[classes == EVERY])

        # A line for all classes holds their mean precision and recall.
        everywhere = tallies.counts[EVERY, :-1]
        for name, cells, overall in (
            ("precision", precision.estimate, right(everywhere)[:, model] / answered[EVERY, :-1]),
            ("recall", accuracy.estimate, accuracies(everywhere)[:, model]),
        ):
            means = pd.Series(cells)[classes != EVERY].groupby(groups[classes != EVERY]).mean()
            means.loc[EVERY] = pd.Series(overall)[everywhere.sum(axis=1) > 0.5].mean()
            lines[name] = np.where(classes == EVERY, means.reindex(groups), cells)
        lines = lines.assign(precision_low=precision.low, precision_high=precision.high)
        if tallies.draws is not None:
            lines["count_high"] = Interval.around(sizes, draws.sum(axis=2)).high.round().astype(int)
            lines["too_rare"] = (lines["count"] < FEWEST_ROWS) | (lines.high - lines.low > WIDEST)
        return cls(lines)

    @property
    def keys(self) -> list[str]:
        return [key for key in ("group", "label") if key in self.lines]

    @property
    def score(self) -> str:
        return "mse" if "mse" in self.lines else "accuracy"

    @property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return -1 if "mse" in self.lines else 1

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The lines that may have rows enough to be the worst, and which of them seem to."""
        cells = self.lines[(self.lines[self.keys] != ALL).all(axis=1)]
        counted = cells.index.isin(_scorable(cells).index)
        maybe = counted | (cells.get("count_high", cells["count"]) >= FEWEST_ROWS).to_numpy()
        return cells.index[maybe].to_numpy(), counted[maybe]

    def worst(self) -> pd.Series | None:
        if not self.keys:
            return None
        cells, counted = self.cells()
        return self.lines.loc[(self.sign * self.lines[self.score][cells[counted]]).idxmin()]

    def worst_group(self) -> Interval:
        """The worst score, whichever cell has it."""
        cells, counted = self.cells()
        scores = self._intervals(self.lines.loc[cells])
        if self.sign > 0:
            return scores.least(counted).within(0, 1)
        return (-(-scores).least(counted)).within(0, np.inf)

    def gaps(self) -> dict[str, Interval]:
        """The best group's score less the worst's, in all rows and within each label."""
        if "group" not in self.keys:
            return {}
        groups = self.lines[self.lines.group != ALL]
        blocks = groups.groupby("label", sort=False) if "label" in groups else [(ALL, groups)]
        return {str(label): self._intervals(_scorable(block)).gap() for label, block in blocks}

    def as_json(self) -> dict[str, Any]:
        lines, worst, gaps = records(self.lines), self.worst(), self.gaps()
        return {
            "all": lines[0],
            "worst": None if worst is None else lines[worst.name],
            "gaps": {label: float(gap.estimate) for label, gap in gaps.items()},
            "groups": lines[1:],
            "worst_group": None if worst is None else self.worst_group().as_json(),
            "gap_intervals": {label: gap.as_json() for label, gap in gaps.items()},
        }

    def write(self, path: Path) -> None:
        write_scores(path, self.lines, self.as_json())

    def _intervals(self, lines: pd.DataFrame) -> Interval:
        return Interval(*lines[[self.score, "low", "high"]].to_numpy(float).T)


def parts(exam: Exam) -> Iterator[tuple[int, np.ndarray]]:
    """All rows, then each group's."""
    yield EVERY, np.arange(len(exam.labels))
    for group in np.unique(exam.groups) if exam.group else ():
        yield group, np.flatnonzero(exam.groups == group)


def records(lines: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(lines.to_json(orient="records"))


def write_scores(path: Path, lines: pd.DataFrame, everything: dict[str, Any]) -> None:
    if path.suffix.lower() == ".csv":
        write_csv(lines, path)
    else:
        write_text(path, json.dumps(everything, indent=1) + "\n")


def _scorable(lines: pd.DataFrame) -> pd.DataFrame:
    large = lines[lines["count"] >= FEWEST_ROWS]
    return large if len(large) else lines
