"""A method's settings, and the grid of trials that a section of params describes."""

from itertools import product
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from endebias.core.errors import EndebiasError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Schedule(Strict):
    """What all trials of a method share, because they may train as one batched model."""

    epochs: PositiveInt = 30
    batch_size: PositiveInt = 128
    optimiser: Literal["sgd", "adam"] = "sgd"
    momentum: float = Field(default=0.9, ge=0, lt=1)
    decay: Literal["none", "linear"] = "none"  # of the learning rate, to 0
    evaluate_every: PositiveInt = 1  # epochs
    precision: Literal["float32", "bfloat16"] = "float32"


class Trial(Schedule):
    """One setting of a method. Each method's `Settings` adds its own fields."""

    lr: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.0


T = TypeVar("T", bound=Trial)


def trials(kind: type[T], dataset: str, *sections: dict[str, Any]) -> list[T]:
    """A trial for each combination of the values given as lists.

    Later sections win over earlier ones, and a section's `per_dataset` entries over the rest of it.
    """
    values: dict[str, Any] = {}
    for section in sections:
        values |= section
        for entry in values.pop("per_dataset", []):
            if entry.get("dataset") == dataset:
                values |= {key: value for key, value in entry.items() if key != "dataset"}
    axes = {key: value if isinstance(value, list) else [value] for key, value in values.items()}
    for key, axis in axes.items():
        shared = key in Schedule.model_fields or key.endswith("epochs")
        if not axis or (shared and len(axis) > 1):
            raise EndebiasError(f"{key} needs {'one' if shared else 'a'} value, not {axis}.")
    return [kind(**dict(zip(axes, point, strict=True))) for point in product(*axes.values())]
