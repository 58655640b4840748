"""The params of the real-world benchmark."""

from typing import Literal

from pydantic import Field, PositiveInt

from endebias.core.settings import Strict


class Benchmark(Strict):
    datasets: list[str] = Field(default_factory=list)
    reports: list[Literal["leaderboard"]] = Field(default_factory=list)  # Empty turns it off.
    kept_back: list[str] = Field(default_factory=list)  # unseen while the method was designed
    designed_on: list[str] = Field(default_factory=list)  # shown, but left out of averages
    repeats: PositiveInt = 3
    rate: float = Field(default=0.2, gt=0, lt=0.5)
    training_rows: PositiveInt = 8000
    checked_rows: PositiveInt = 200
