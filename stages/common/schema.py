"""The sections of params.yaml that stages share."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt

from endebias.core.settings import Strict

Rate = Annotated[float, Field(ge=0, lt=1)]
Taus = Annotated[
    list[Annotated[float, Field(gt=0, lt=1)]],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    Field(min_length=1),
]


class DatasetEntry(Strict):
    loader: str  # a file in src/endebias/datasets
    options: dict[str, Any] = Field(default_factory=dict)  # for its `load`
    file: str | None = None  # users' own data, under data/own
    collection: Literal["real"] | None = None  # a table of the real-world benchmark
    backbone: str | None = None  # instead of the profile's
    side: PositiveInt | None = None  # of images, in pixels
    first_block: str | None = None  # of the backbone that trains, in a profile that fine-tunes
    identifier_only: bool = False  # Only END's identifier trains it; the other models are heads.
    frozen: bool = False  # Every model is a head, even in a profile that fine-tunes.
    scaled: bool = True  # Without, a head reads the features as the backbone gives them.
    hidden: list[PositiveInt] = Field(default_factory=list)
    noise_kind: str | None = None  # the corruption of a scenario that names none


class Runtime(Strict):
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    threads: PositiveInt  # for training; more than one changes the last digits
    workers: PositiveInt | None  # threads for features; null is one a core
    checkpoint_seconds: NonNegativeFloat
