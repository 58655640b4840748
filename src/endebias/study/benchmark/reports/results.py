"""The table of runs in its parts, and the words that the reports share."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from endebias.study.benchmark.standings import DRAW, is_world

REAL, PLANTED, DESIGNED_ON = "real wrong labels", "planted flips or none", "designed on"
QUANTITIES = "quantities"
CHECKS = 200  # the budget for which the targets are stated
FROZEN = "Texts and images go through frozen networks."
FILE_PEERS = ["lightgbm", "skrub", "tfidf"]


@dataclass(frozen=True)
class Results:
    runs: pd.DataFrame
    scale: pd.DataFrame  # what `benchmarks.scale` measured

    @classmethod
    def of(
        cls, runs: pd.DataFrame, designed_on: list[str], release: pd.DataFrame, scale: pd.DataFrame
    ) -> Self:
        """The stored scores of the last `release` join the draws that are still the same."""
        draws = runs.loc[:, :"draw"].drop_duplicates(DRAW)
        stored = draws[draws.study == "labels"].merge(release.assign(checks=0), on="draw")
        runs = pd.concat([runs, stored], ignore_index=True)
        part = pd.Series(PLANTED, runs.index).case_when(
            [
                (runs.study != "labels", runs.study),
                (is_world(runs), runs.dataset.str.replace("_", " ")),
                (runs.classes == 0, QUANTITIES),
                (runs.dataset.isin(designed_on), DESIGNED_ON),
                (runs.flips == "real", REAL),
            ]
        )
        return cls(runs.assign(part=part), scale)

    def part(self, *names: str) -> pd.DataFrame:
        return self.runs[self.runs.part.isin(names)]

    @property
    def counted(self) -> dict[str, pd.DataFrame]:
        """The parts whose cases are averaged, at the usual budget of checks."""
        parts = {name: self.part(name) for name in (REAL, PLANTED, "worlds", "hard worlds")}
        return {name: runs[runs.checks.isin([0, CHECKS])] for name, runs in parts.items()}

    @property
    def from_files(self) -> pd.DataFrame:
        """Ours on the draws that a peer read from the raw file, beside those peers."""
        entered = self.runs[self.runs.method.isin(["robust", *FILE_PEERS])]
        return entered.merge(entered.loc[entered.method != "robust", DRAW].drop_duplicates())


def unchecked(runs: pd.DataFrame, informed: str, otherwise: str) -> pd.DataFrame:
    """On each draw, the run that knows the attribute if there is one, as those with checks do."""
    lines = pd.concat([runs[runs.method == name] for name in (informed, otherwise)])
    return lines.drop_duplicates(DRAW).assign(method="unchecked")


def points(gap: float) -> str:
    return "" if pd.isna(gap) else f"{100 * gap:+.1f}".replace("-", "−")


def with_interval(found: Any) -> str:
    """Of anything that has a `gap`, a `low` and a `high`."""
    ends = f" [{points(found['low'])}, {points(found['high'])}]"
    return points(found["gap"]) + ("" if pd.isna(found["low"]) else ends)
