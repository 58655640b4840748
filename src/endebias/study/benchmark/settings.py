"""The params of the benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from endebias.core.settings import Strict

Rate = Annotated[float, Field(gt=0, lt=0.5)]
Flips = Literal["as_observed", "symmetric", "by_group", "by_class", "by_input", "pairs"]
CONTESTANTS = [
    "plain", "class_balanced", "cleanlab", "group_balanced", "corrected",
    "robust", "robust_attribute", "robust_checked",
]  # fmt: skip


class Cases(Strict):
    """A case for each data set, kind of flips and rate. What is left out is as in `Benchmark`."""

    datasets: list[str]  # each a name, or `name.column` to take another column as the attribute
    flips: list[Flips] = Field(default=["as_observed", "symmetric", "by_group"])
    rates: list[Rate] = Field(default_factory=list)
    training_rows: PositiveInt | None = None
    repeats: PositiveInt | None = None  # at most `Benchmark.repeats`
    contestants: list[str] | None = None
    also: list[str] = Field(default_factory=list)  # further contestants


@dataclass(frozen=True)
class Case:
    dataset: str
    attribute: str  # a column, or "" for the data set's own
    flips: str
    rate: float
    training_rows: int


class TrueScores(Strict):
    """The study of `evaluate`'s intervals."""

    datasets: list[str] = Field(default_factory=list)  # among the benchmark's
    designed_on: list[str] = Field(default_factory=list)  # pooled apart from the others
    flips: dict[Flips, Rate] = Field(default={"symmetric": 0.2})  # where no label is really wrong
    test_rows: PositiveInt = 3000
    checks: PositiveInt = 200
    samples: PositiveInt = 20


class Benchmark(Strict):
    datasets: list[str] = Field(default_factory=list)
    reports: list[Literal["leaderboard"]] = Field(default_factory=list)  # Empty turns it off.
    designed_on: list[str] = Field(default_factory=list)  # shown, but left out of averages
    kept_back: list[str] = Field(default_factory=list)  # accepted, but no longer read
    repeats: PositiveInt = 10
    rate: Rate = 0.2
    training_rows: PositiveInt = 2000
    test_rows: PositiveInt = 10_000
    checked_rows: PositiveInt = 200
    contestants: list[str] = Field(default=CONTESTANTS)
    cases: list[Cases] = Field(default_factory=list)
    worlds: NonNegativeInt = 0
    first_world: NonNegativeInt = 1000  # Lower seeds are for developing the method.
    true_scores: TrueScores = TrueScores()

    def schedule(self, dataset: str) -> Iterator[tuple[Case, int, list[str]]]:
        """A data set's cases, with repeats and contestants. The usual, if no entry names it."""
        named = [
            (entry, name.partition(".")[2])
            for entry in self.cases
            for name in entry.datasets
            if name.partition(".")[0] == dataset
        ]
        for entry, attribute in named or [(Cases(datasets=[dataset]), "")]:
            rows = entry.training_rows or self.training_rows
            cases = (
                Case(dataset, attribute, flips, rate * (flips != "as_observed"), rows)
                for flips, rate in product(entry.flips, entry.rates or [self.rate])
            )
            usual = self.contestants if entry.contestants is None else entry.contestants
            for case in dict.fromkeys(cases):
                yield case, min(entry.repeats or self.repeats, self.repeats), usual + entry.also
