"""The params of the benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from endebias.core.settings import Strict

Rate = Annotated[float, Field(gt=0, lt=0.5)]
CONTESTANTS = [
    "plain", "class_balanced", "cleanlab", "group_balanced", "corrected",
    "robust", "robust_attribute", "robust_checked",
]  # fmt: skip


class Cases(Strict):
    """A case for each data set, kind of flips and rate. What is left out is as in `Benchmark`."""

    datasets: list[str]  # each a name, or `name.column` to take another column as the attribute
    study: Literal["labels", "files", "claims", "measurements"] = "labels"
    quantities: dict[str, str] = Field(default_factory=dict)  # a table's column to predict
    flips: list[str] = Field(default=["as_observed", "symmetric", "by_group"])  # corruptions
    rates: list[Rate] = Field(default_factory=list)
    training_rows: PositiveInt | None = None
    repeats: PositiveInt | None = None
    checks: list[PositiveInt] = Field(default_factory=list)  # each a budget of checked rows
    contestants: list[str] | None = None
    also: list[str] = Field(default_factory=list)  # further contestants


@dataclass(frozen=True)
class Case:
    dataset: str
    flips: str = "as_observed"
    rate: float = 0.0
    attribute: str = ""  # a column, or "" for the data set's own
    quantity: str = ""  # likewise, for what is predicted
    study: str = "labels"
    training_rows: int = 2000
    test_rows: int = 10_000
    checks: tuple[int, ...] = (200,)


class Benchmark(Strict):
    datasets: list[str] = Field(default_factory=list)
    reports: list[Literal["leaderboard"]] = Field(default_factory=list)  # Empty turns it off.
    designed_on: list[str] = Field(default_factory=list)  # shown, but left out of averages
    repeats: PositiveInt = 10
    rate: Rate = 0.2
    training_rows: PositiveInt = 2000
    test_rows: PositiveInt = 10_000
    checked_rows: PositiveInt = 200
    contestants: list[str] = Field(default=CONTESTANTS)
    cases: list[Cases] = Field(default_factory=list)

    def schedule(self, dataset: str) -> Iterator[tuple[Case, int, list[str]]]:
        """A data set's cases, with repeats and contestants. The usual, if no entry names it."""
        named = [
            (entry, name.partition(".")[2])
            for entry in self.cases
            for name in entry.datasets
            if name.partition(".")[0] == dataset
        ]
        for entry, attribute in named or [(Cases(datasets=[dataset]), "")]:
            usual = self.contestants if entry.contestants is None else entry.contestants
            noises = product(entry.flips, entry.rates or [self.rate])
            for flips, rate in dict.fromkeys((f, r * (f != "as_observed")) for f, r in noises):
                case = Case(
                    dataset,
                    flips,
                    rate,
                    attribute,
                    entry.quantities.get(dataset, ""),
                    entry.study,
                    entry.training_rows or self.training_rows,
                    self.test_rows,
                    tuple(entry.checks or [self.checked_rows]),
                )
                yield case, entry.repeats or self.repeats, usual + entry.also
