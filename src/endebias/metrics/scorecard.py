"""One model's scores for each group and class, with counts and 95% intervals."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.metrics.eval_set import EVERY, EvalSet
from endebias.metrics.intervals import Interval, effective_rows
from endebias.metrics.probabilities import auc, calibration_error, log_loss
from endebias.metrics.sample.checks import Checks
from endebias.metrics.scores import FEWEST_ROWS, large_enough
from endebias.metrics.squared_errors import SquaredErrors
from endebias.metrics.tallies import Tallies, accuracies, right

ALL = "(all)"
WIDEST = 0.5  # an interval of accuracy that still measures something
HELD_OUT_WORTH = 0.8  # of a test row: five folds' models share most rows, so they err together


@dataclass(frozen=True)
class Scorecard:
    """A line for all rows, each group, and each class within a group, which is a cell."""

    lines: pd.DataFrame

    @classmethod
    def of_quantity(cls, data: EvalSet, model: int, errors: SquaredErrors) -> Self:
        groups, counts = np.transpose([(group, len(rows)) for group, rows in data.by_group()])
        lines = pd.DataFrame(_names(data, groups) | {"count": counts})
        means = errors.by_checks or errors.by_rows
        lines[["mse", "low", "high"]] = [mean.interval().at(model) for mean in means]
        if errors.by_checks:
            lines["too_rare"] = (counts < FEWEST_ROWS) | np.isinf(lines.high)
        return cls(lines)

    @classmethod
    def of_classes(cls, data: EvalSet, model: int, tallies: Tallies, checks: Checks | None) -> Self:
        groups, classes = where = tallies.lines(data.group is not None)
        sizes, predicted = tallies.counts.sum(axis=2), data.models[model].values
        labels = checks.labels if checks else data.labels
        if tallies.draws is None:
            accuracy, precision = (
                _proportions(data, predicted == labels, by) for by in (labels, predicted)
            )
        else:
            accuracy, precision = _estimated(data, model, tallies.counts, tallies.draws)

        names = _names(data, groups) | {"label": np.array([*data.classes, ALL], object)[classes]}
        lines = pd.DataFrame(names | {"count": sizes[where].round().astype(int)})
        lines[["accuracy", "low", "high"]] = np.transpose(accuracy.at(where))
        if (probabilities := data.models[model].probabilities) is not None:
            scores = _probability_scores(data, probabilities, checks)
            lines = lines.join(scores.reindex(groups).reset_index(drop=True)[classes == EVERY])

        # A line for all classes holds the mean precision and recall of those that occur.
        for name, cells in (("precision", precision.estimate), ("recall", accuracy.estimate)):
            means = pd.DataFrame(cells).where(sizes > 0.5).iloc[:, :-1].mean(axis=1).to_numpy()
            lines[name] = np.where(classes == EVERY, means[groups], cells[where])
        lines["precision_low"], lines["precision_high"] = precision.at(where)[1:]
        lines.loc[classes == EVERY, ["precision_low", "precision_high"]] = np.nan
        if tallies.draws is not None:
            counts = Interval.around(sizes, tallies.draws.sum(axis=3)).at(where)
            lines["count_high"] = counts.high.round().astype(int)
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

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The lines that may count for the worst group, and which of them seem to.

        A cell needs rows enough. The rows of a smaller one still count within their class, which
        is never too small, and within their group, if that has rows enough. A quantity's count
        within all rows.
        """
        counts = self.lines["count"].to_numpy()
        names = {key: self.lines[key].to_numpy() for key in self.keys}
        is_cell = np.ones(len(counts), bool)
        for column in names.values():
            is_cell &= column != ALL
        counted = is_cell.copy()
        counted[is_cell] = large_enough(counts[is_cell])
        small = is_cell & ~counted
        for key, column in names.items():
            around = pd.Series(column).isin(column[small]).to_numpy() & (
                ~is_cell | (len(names) < 2)
            )
            counted |= around & ((key == "label") | (counts >= FEWEST_ROWS))
        if small.any() and "label" not in names:
            counted[0] = True
        maybe = counted | is_cell & (
            np.asarray(self.lines.get("count_high", counts)) >= FEWEST_ROWS
        )
        return np.flatnonzero(maybe), counted[maybe]

    def worst(self) -> pd.Series | None:
        if not self.keys:
            return None
        lines, counted = self.candidates()
        return self.lines.loc[(self.sign * self.lines[self.score][lines[counted]]).idxmin()]

    def worst_group(self) -> Interval:
        """The worst score, whichever line has it."""
        lines, counted = self.candidates()
        scores = self._intervals(self.lines.loc[lines])
        if self.sign > 0:
            return scores.least(counted).within(0, 1)
        return (-(-scores).least(counted)).within(0, np.inf)

    def gaps(self) -> dict[str, Interval]:
        """The best group's score less the worst's, in all rows and within each label."""
        if "group" not in self.keys:
            return {}
        groups = self.lines[self.lines.group != ALL]
        blocks = groups.groupby("label", sort=False) if "label" in groups else [(ALL, groups)]
        return {
            str(label): self._intervals(block[large_enough(block["count"].to_numpy())]).gap()
            for label, block in blocks
        }

    def as_json(self) -> dict[str, Any]:
        lines = json.loads(self.lines.to_json(orient="records"))
        worst, gaps = self.worst(), self.gaps()
        return {
            "all": lines[0],
            "worst": None if worst is None else lines[worst.name],
            "gaps": {label: float(gap.estimate) for label, gap in gaps.items()},
            "groups": lines[1:],
            "worst_group": None if worst is None else self.worst_group().as_json(),
            "gap_intervals": {label: gap.as_json() for label, gap in gaps.items()},
        }

    def _intervals(self, lines: pd.DataFrame) -> Interval:
        return Interval(*lines[[self.score, "low", "high"]].to_numpy(float).T)


def scorecard(data: EvalSet, checks: Checks | None = None, seed: int = 0) -> Scorecard:
    """The first model's. With a checked sample they are its true scores on these rows."""
    if not data.classes:
        return Scorecard.of_quantity(data, 0, SquaredErrors.of(data, checks))
    return Scorecard.of_classes(data, 0, Tallies.of(data, checks, seed), checks)


def write_scores(path: Path, lines: pd.DataFrame, everything: dict[str, Any]) -> None:
    if path.suffix.lower() == ".csv":
        write_csv(lines, path)
    else:
        write_text(path, json.dumps(everything, indent=1) + "\n")


def proportion(data: EvalSet, hits: np.ndarray, rows: np.ndarray) -> Interval:
    """Of hits among `rows`, with Wilson's interval for the independent rows they are worth."""
    weights, units = data.weights_and_units(rows)
    share = np.average(hits[rows], weights=weights)
    trials = effective_rows(hits[rows], weights, units)
    trials *= HELD_OUT_WORTH if data.cross_validated else 1
    return Interval(share, *Interval.wilson(share * trials, trials)[1:])


def _proportions(data: EvalSet, hits: np.ndarray, classes: np.ndarray) -> Interval:
    """Laid out as the tallies are, with NaN where there are no rows."""
    found = np.full((3, *np.add(data.shape, 1)), np.nan)
    for cell, rows in data.by_cell(classes):
        found[:, *cell] = proportion(data, hits, rows)
    return Interval(*found)


def _estimated(
    data: EvalSet, model: int, counts: np.ndarray, draws: np.ndarray
) -> tuple[Interval, Interval]:
    """Accuracy and precision, from a sample."""
    predicted = np.full(counts.shape[:2], np.nan)
    for cell, rows in data.by_cell(data.models[model].values):
        predicted[cell] = len(rows)
    return (
        Interval.around(*(accuracies(each)[..., model] for each in (counts, draws))),
        Interval.around(*(right(each)[..., model] / predicted for each in (counts, draws))),
    )


def _probability_scores(
    data: EvalSet, probabilities: np.ndarray, checks: Checks | None
) -> pd.DataFrame:
    """They depend on each row's own probabilities, so sampled rows are weighted, not imputed."""
    labels, scores = checks.labels if checks else data.labels, {}
    weights = checks.weights(data) if checks else np.ones(len(data))
    for group, rows in data.by_group():
        rows = rows[weights[rows] > 0]
        given = probabilities[rows], labels[rows], weights[rows]
        scores[group] = [
            s(*given) if len(rows) else np.nan for s in (auc, calibration_error, log_loss)
        ]
    return pd.DataFrame(scores, ["auc", "calibration_error", "log_loss"]).T


def _names(data: EvalSet, groups: np.ndarray) -> dict[str, np.ndarray]:
    return {"group": np.array([*data.group.names, ALL], object)[groups]} if data.group else {}
