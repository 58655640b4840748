"""The `input_noise` and `profile.input_images` sections of params.yaml."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from endebias.core.settings import Strict, Trial


class Design(Strict):
    """What the simulations share. A case is the mean and the deviation of its error."""

    additive: Annotated[list[tuple[float, NonNegativeFloat]], Field(min_length=1)]
    berkson: Annotated[list[tuple[float, NonNegativeFloat]], Field(min_length=1)]
    loss: Literal["logistic", "hinge", "exponential"]
    repetitions: Annotated[int, Field(ge=2)]
    noisy_rows: Annotated[int, Field(ge=10)]
    test_rows: PositiveInt


class PaperTables(Strict):
    """A situation is what the misspecified model adds to the error's mean and deviation."""

    precise_rows: PositiveInt
    sizes: Annotated[list[PositiveInt], Field(min_length=1)]
    situations: Annotated[list[tuple[float, float]], Field(min_length=1)]


class Comparison(Strict):
    """`shown` is the one of `sizes` that the table prints."""

    sizes: list[NonNegativeInt]
    shown: NonNegativeInt
    simex_draws: PositiveInt

    @model_validator(mode="after")
    def _sizes_are_usable(self) -> Self:
        if self.shown not in self.sizes:
            raise ValueError("shown must be one of sizes")
        if {1, 2} & set(self.sizes):
            raise ValueError("a size is 0, or at least 3 so that it can be cross-validated")
        return self


class Bounds(Strict):
    levels: Annotated[list[PositiveFloat], Field(min_length=1)]
    sizes: Annotated[list[Annotated[int, Field(ge=2)]], Field(min_length=1)]
    repetitions: Annotated[int, Field(ge=2)]


class InputNoise(Strict):
    design: Design
    paper: PaperTables
    comparison: Comparison
    bounds: Bounds


class ImageStudy(Strict):
    """Appendix D. With no `backbone`, the `hidden` layers read the pixels themselves."""

    datasets: list[Literal["chexpert", "pneumonia", "digits"]]
    backbone: str | None
    fine_tune: bool
    hidden: list[PositiveInt]
    side: PositiveInt  # pixels
    rows: Annotated[int, Field(ge=2)]  # drawn from a stand-in's training split
    folds: Annotated[int, Field(ge=2)]  # of CheXpert's patients
    precise_share: Annotated[float, Field(ge=0, le=1)]
    repeats: PositiveInt
    training: Trial

    @model_validator(mode="after")
    def _network_exists(self) -> Self:
        if self.fine_tune and (self.backbone is None or self.hidden):
            raise ValueError("fine_tune needs a backbone and no hidden layers")
        return self
