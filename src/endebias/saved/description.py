"""`model.json`. Each format only adds fields, so an earlier one is read with their defaults."""

from typing import Literal

from pydantic import Field

from endebias.core.settings import Strict
from endebias.data.columns.encoder import Stored
from endebias.data.columns.encoding import Input
from endebias.input_noise.measurements.calibration import Calibration

FORMAT, VERSION = "endebias-model", 4


class RealShares(Strict):
    """Turns logits under equally common classes into logits under the real shares."""

    factor: float
    biases: list[float]


class Threshold(Strict):
    """When a row is flagged as one class, whatever other rows come with it."""

    flag: str
    share: float | None
    cost_ratio: float | None
    probability: float | None  # that this `share` of the held-out rows exceeded


class Description(Strict):
    format: str = FORMAT
    format_version: Literal[1, 2, 3, 4] = 4
    method: str
    seed: int | None
    target: str
    group: str | None = None
    classes: list[str] | None  # None for a regression
    inputs: list[Input]
    further_groups: list[str] = Field(default_factory=list)
    identifier: str | None = None
    missing: list[str] = Field(default_factory=list)
    trees_factor: float | None = None
    real_shares: RealShares | None = None
    calibration: Calibration | None = None  # makes the noisy measurements among `inputs`
    fold_by: str | None = None  # the column of people, sites or periods
    label_columns: list[str] = Field(default_factory=list)  # further annotators', and checked
    labels: list[bool | int | float | str] | None = None  # the classes, as Python was given them
    threshold: Threshold | None = None
    quantiles: Stored | None = None  # of the held-out probabilities: evenly spaced levels × classes
