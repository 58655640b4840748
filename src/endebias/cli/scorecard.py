"""Each group's scores, with counts and intervals."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from tabulate import tabulate

from endebias.cli.terminal import printable, say
from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.core.intervals import paired_interval
from endebias.core.probabilities import auc, calibration_error
from endebias.core.scores import FEWEST_ROWS
from endebias.inputs.examples import Coded
from endebias.inputs.notices import counted, listed

ALL = "(all)"
HEADINGS = {"auc": "AUC", "calibration_error": "calibration error"}


@dataclass(frozen=True)
class Scorecard:
    lines: pd.DataFrame
    keys: list[str]  # "group", "label", both or neither
    score: str

    @classmethod
    def of(
        cls,
        y: np.ndarray,
        predictions: np.ndarray,
        probabilities: np.ndarray | None,
        classes: list[str] | None,
        group: Coded | None,
    ) -> Self:
        score, values = (
            ("accuracy", predictions == y) if classes else ("mse", (predictions - y) ** 2)
        )
        splits = {"group": group, "label": Coded("", classes, y) if classes else None}
        used, lines = {key: split for key, split in splits.items() if split}, []
        for names, rows in _parts(np.arange(len(y)), list(used.values())):
            line: dict[str, Any] = dict(zip(used, names, strict=True))
            low, high = _interval(values[rows])
            line |= {"count": len(rows), score: values[rows].mean(), "low": low, "high": high}
            if probabilities is not None and line["label"] == ALL:
                line["auc"] = auc(probabilities[rows], y[rows])
                line["calibration_error"] = calibration_error(probabilities[rows], y[rows])
            lines.append(line)
        return cls(pd.DataFrame(lines), list(used), score)

    def worst(self) -> pd.Series | None:
        """Among the groups large enough to score, if any is."""
        if not self.keys:
            return None
        finest = _scorable(self.lines[(self.lines[self.keys] != ALL).all(axis=1)])
        return finest.sort_values(self.score, kind="stable").iloc[
            0 if self.score == "accuracy" else -1
        ]

    def gaps(self) -> dict[str, float]:
        """The best group's score less the worst's, in all rows and within each label."""
        if "group" not in self.keys:
            return {}
        groups = self.lines[self.lines.group != ALL]
        blocks = groups.groupby("label", sort=False) if "label" in groups else [(ALL, groups)]
        return {str(label): float(np.ptp(_scorable(block)[self.score])) for label, block in blocks}

    def show(self) -> None:
        style, extras = ".3f" if self.score == "accuracy" else ".4g", self.lines.filter(HEADINGS)
        lines = [
            [
                *(printable(line[key]) for key in self.keys),
                f"{line['count']:,}",
                f"{line[self.score]:{style}}",
                ""
                if np.isnan(line["high"])
                else f"{line['low']:{style}} to {line['high']:{style}}",
                *("" if np.isnan(line[key]) else f"{line[key]:.3f}" for key in extras),
            ]
            for line in self.lines.to_dict("records")
        ]
        header = [*self.keys, "count", self.score, "95% interval", *map(HEADINGS.get, extras)]
        align = ["left"] * len(self.keys) + ["right"] * (len(header) - len(self.keys))
        say(*tabulate(lines, header, colalign=align, disable_numparse=True).split("\n"))
        if (worst := self.worst()) is not None:
            rows, names = counted(worst["count"], "row"), listed(worst[self.keys])
            say("", f"Worst: {names}, {self.score} {worst[self.score]:{style}} on {rows}")
            if worst["count"] >= FEWEST_ROWS > self.lines["count"].min():
                say(f"Groups of under {FEWEST_ROWS} rows are too small to count as the worst.")
        for label, gap in self.gaps().items():
            within = "all rows" if label == ALL else repr(label)
            say(f"Gap in {self.score} between groups, for {within}: {gap:{style}}")

    def write(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_csv(self.lines, path)
            return
        lines, worst = json.loads(self.lines.to_json(orient="records")), self.worst()
        card = {"all": lines[0], "worst": None if worst is None else lines[worst.name]}
        write_text(
            path, json.dumps(card | {"gaps": self.gaps(), "groups": lines[1:]}, indent=1) + "\n"
        )


def _scorable(lines: pd.DataFrame) -> pd.DataFrame:
    large = lines[lines["count"] >= FEWEST_ROWS]
    return large if len(large) else lines


def _parts(rows: np.ndarray, splits: list[Coded]) -> Iterator[tuple[list[str], np.ndarray]]:
    """All rows, then each value of the first split, then each of that value's parts."""
    yield [ALL] * len(splits), rows
    for first in splits[:1]:
        for code in np.unique(first.codes[rows]):
            for names, part in _parts(rows[first.codes[rows] == code], splits[1:]):
                yield [first.names[code], *names], part


def _interval(values: np.ndarray) -> tuple[float, float]:
    """Wilson's for an accuracy, and Student's for a mean squared error."""
    if values.dtype == bool:
        return stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
    low, high = paired_interval(values)
    return np.maximum(low, 0), high
