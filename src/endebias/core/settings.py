"""Validated settings: of anything, of a training schedule, and of one trial."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt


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
    epoch_steps: PositiveInt | None = None  # a fixed length, however many rows are oversampled
    rows_per_protein: PositiveInt = 1  # that enter a batch together, and share its encoding
    search: Literal["every_repeat", "first_repeat"] = "every_repeat"
    patience: PositiveInt | None = None  # epochs without a better validation score, then stop

    @property
    def chooses_in_training(self) -> bool:
        """Whether clean, grouped validation rows decide what trains, so no other rule can apply."""
        return self.patience is not None or self.search == "first_repeat"


class Trial(Schedule):
    """One setting of a method. Each method's `Settings` adds its own fields."""

    lr: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.0
