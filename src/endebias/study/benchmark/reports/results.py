"""The table of runs in its three parts, and the measures that several reports share."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from endebias.study.benchmark.standings import Match, paired
from endebias.study.benchmark.worlds import WORLDS

REAL, DESIGNED_ON = "real cases", "designed on"
NAMES = {
    "plain": "No weights",
    "class_balanced": "Class balancing",
    "logistic": "Class balancing, linear",
    "group_balanced": "Group balancing",
    "corrected": "Group balancing, checks corrected",
    "checked_alone": "The checked rows alone",
    "logit_adjustment": "Logit adjustment",
    "threshold_optimizer": "fairlearn's thresholds",
    "ceiling": "Group balancing, true labels",
    "majority_vote": "Majority vote",
    "crowdlab": "CROWDLAB",
    "released": "Ours, last release",
    "robust": "Ours",
    "robust_linear": "Ours, linear",
    "robust_attribute": "Ours, attribute",
    "robust_checked": "Ours, checked rows",
    "robust_annotators": "Ours, annotators",
}


@dataclass(frozen=True)
class Results:
    runs: pd.DataFrame

    @classmethod
    def of(cls, runs: pd.DataFrame, designed_on: list[str]) -> Self:
        parts = dict.fromkeys(designed_on, DESIGNED_ON) | {WORLDS: WORLDS}
        part = runs.dataset.map(parts).fillna(REAL)
        return cls(runs.assign(part=part, privileges=runs.privileges.fillna("")))

    def part(self, name: str) -> pd.DataFrame:
        return self.runs[self.runs.part == name]

    @property
    def counted(self) -> dict[str, pd.DataFrame]:
        """The parts that are averaged."""
        return {name: self.part(name) for name in (REAL, WORLDS) if len(self.part(name))}


def count_errors(runs: pd.DataFrame, method: str) -> pd.Series:
    """With no wrong labels: the excess of its count of the rarest class over the plain model's."""
    pairs = paired(runs[runs.flips == "none"], Match(method, "plain"), "expected_events")
    return pairs.ours / pairs.peer - 1


def time_ratio(runs: pd.DataFrame, match: Match) -> float:
    """Of the total CPU seconds, over the draws that both ran."""
    pairs = paired(runs, match, "seconds")
    return pairs.ours.sum() / pairs.peer.sum() if len(pairs) else float("nan")


def points(gap: float) -> str:
    return "" if pd.isna(gap) else f"{100 * gap:+.1f}".replace("-", "−")


def with_interval(gap: float, low: float, high: float) -> str:
    return points(gap) + ("" if pd.isna(low) else f" [{points(low)}, {points(high)}]")
