"""The params of the two synthetic experiments."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from endebias.core.settings import Strict


class Theory(Strict):
    features: PositiveInt
    margin: float = Field(gt=0, lt=1 / 3)
    rows: int = Field(ge=100)
    share: float = Field(gt=0, lt=1)  # of the rows, counted from the top
    rates: list[Annotated[float, Field(ge=0, lt=0.5)]]
    repeats: PositiveInt


class Plane(Strict):
    """One setting of the 2-D experiment. The defaults are the paper's."""

    seeds: PositiveInt = 1
    final_models: tuple[Literal["erm", "jtt", "end"], ...] = ()  # trained for the first seed
    flipped: float = Field(0.1, ge=0, lt=1)  # "random labels" at 20% flip 10%
    width: PositiveInt = 50_000
    steps: PositiveInt = 100_000
    identifier_steps: PositiveInt = 30_000
    identifier_lr: PositiveFloat = 5e-4
    regulariser: NonNegativeFloat = 1e-3
    temperature: PositiveFloat = 1.0
    tau: float = Field(0.01, gt=0, lt=1)
    erm_lr: PositiveFloat = 1e-4
    final_lr: PositiveFloat = 1e-5

    def describe(self) -> str:
        changed = self.model_dump(exclude_defaults=True, exclude={"seeds", "final_models"})
        listed = ", ".join(f"{key} {value:g}" for key, value in changed.items())
        return f"The paper's settings, except {listed}" if changed else "The paper's settings"
