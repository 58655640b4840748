"""Where a data set's outputs at one noise rate lie, and which params apply to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endebias.core.data import About, Observed, Truth
from stages.common import param, results_folder

FOLDS = "folds"  # takes the rate's place in a regression, whose noise is the data's own


@dataclass(frozen=True)
class Cell:
    data: str
    rate: str = FOLDS  # as dvc.yaml spells it

    @property
    def regression(self) -> bool:
        return self.data in param("profile.regression.datasets", list[str])

    @property
    def home(self) -> Path:
        task = "regression" if self.regression else "classification"
        return results_folder("data") / task / self.data

    @property
    def prepared(self) -> Path:
        return self.home / "prepared"

    def path(self, *names: str) -> Path:
        return self.home.joinpath(self.rate, *names)

    def key(self, section: str) -> str:
        return f"profile.regression.{section}" if self.regression else f"profile.{section}"

    def section(self, name: str) -> dict[str, Any]:
        return param(self.key(name), dict[str, Any])

    def about(self) -> About:
        return About.read(self.prepared)

    def observed(self) -> Observed:
        return Observed.read(self.path("labels.npz"))

    def truth(self) -> Truth:
        return Truth.read(self.prepared)
