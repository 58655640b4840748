"""Where the outputs of a scenario at one noise rate lie, and which params apply to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endebias.core.data import Observed, Truth
from endebias.datasets._about import About
from stages.common import param, results_folder
from stages.common.schema import DatasetEntry

FOLDS = "folds"  # takes the rate's place in a regression


@dataclass(frozen=True)
class Cell:
    scenario: str  # a data set, or `data set.corruption`
    rate: str = FOLDS  # as dvc.yaml spells it

    @property
    def data(self) -> str:
        return self.scenario.partition(".")[0]

    @property
    def entry(self) -> DatasetEntry:
        return param(f"datasets.{self.data}", DatasetEntry)

    @property
    def corruption(self) -> str | None:
        return self.scenario.partition(".")[2] or self.entry.noise_kind

    @property
    def regression(self) -> bool:
        return self.scenario in param("profile.regression.datasets", list[str])

    @property
    def home(self) -> Path:
        task = "regression" if self.regression else "classification"
        return results_folder("data") / task / self.scenario

    @property
    def prepared(self) -> Path:
        return self.home / "features/prepared"

    @property
    def labels(self) -> Path:
        return self.path("labels/labels.npz")

    def path(self, *names: str) -> Path:
        return self.home.joinpath(self.rate, *names)

    def key(self, section: str) -> str:
        return f"profile.regression.{section}" if self.regression else f"profile.{section}"

    def section(self, name: str) -> dict[str, Any]:
        return param(self.key(name), dict[str, Any])

    def about(self) -> About:
        return About.read(self.prepared)

    def observed(self) -> Observed:
        return Observed.read(self.labels)

    def truth(self) -> Truth:
        return Truth.read(self.prepared)
