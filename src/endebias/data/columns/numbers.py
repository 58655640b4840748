"""A column of numbers."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from endebias.core.notices import counted, notice
from endebias.data.cells.numbers import numbers
from endebias.data.columns.encoder import Encoder
from endebias.data.columns.scaling import Scaling
from endebias.data.table import Table

WILD = 20  # times the range of the middle 98% of a column, from its centre


class Number(Encoder):
    """Standardised. Trees take a gap as it is; a linear model gets the mean, and a flag."""

    kind: Literal["number"] = "number"
    mean: float
    deviation: PositiveFloat
    flags_missing: bool
    seen: tuple[float, float] | None = None  # the range in training, without wild values
    clips: bool = False  # whether training met wild values; all are then held to `seen`
    embedded: bool = False  # whether it is a coordinate of an embedding

    @classmethod
    def learn(cls, cells: pd.Series, values: np.ndarray) -> Self:
        known = np.sort(values[~np.isnan(values)])
        trim = -(-len(known) // 100) * (len(known) >= 20)
        low, high = known[trim], known[-1 - trim]
        usual = known[abs(known - (low + high) / 2) <= (WILD * (high - low) or np.inf)]
        if clips := len(usual) < len(known):
            wild = (values < usual[0]) | (values > usual[-1])
            notice(
                f"{cells.name!r} has {counted(wild.sum(), 'value')} far from all others, such as "
                f"{values[wild][0]:.10g} in {cells.index.name} {cells.index[wild][0]}. Values are "
                f"held between {usual[0]:.10g} and {usual[-1]:.10g}."
            )
        scaling = Scaling.standard(known.clip(usual[0], usual[-1]))
        return cls(
            name=cells.name,
            mean=scaling.mean,
            deviation=float(scaling.unit),
            flags_missing=len(known) < len(values),
            seen=(usual[0], usual[-1]),
            clips=clips,
        )

    @property
    def width(self) -> int:
        return 1 + self.flags_missing

    def read(self, table: Table) -> np.ndarray:
        values = numbers(table, table.column(self.name))
        if not self.flags_missing and (gaps := np.isnan(values).sum()):
            notice(f"{self.name!r} lacks {counted(gaps, 'value')}; its mean stands in.")
        return (self.guarded(values) - self.mean) / self.deviation

    def read_one(self, value: Any) -> np.ndarray | None:
        value = np.nan if value is None else value
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float | np.integer)
            or not self.seen
        ):
            return None
        usual = self.seen[0] <= value <= self.seen[1] or (self.flags_missing and np.isnan(value))
        return np.array([(value - self.mean) / self.deviation]) if usual else None

    def dense(self, values: np.ndarray) -> np.ndarray:
        if not (missing := np.isnan(values)).any() and not self.flags_missing:
            return values[:, None]
        return np.column_stack([np.where(missing, 0, values), missing])[:, : self.width]

    @property
    def tree_width(self) -> int | None:
        return 1 if self.flags_missing else None

    def for_trees(self, values: np.ndarray) -> np.ndarray:
        return values[:, None]

    def guarded(self, values: np.ndarray) -> np.ndarray:
        self._check_range(values[~np.isnan(values)])
        return values.clip(*self.seen) if self.clips and self.seen else values

    def _check_range(self, values: np.ndarray) -> None:
        low, high = self.seen or (self.mean - 4 * self.deviation, self.mean + 4 * self.deviation)
        beyond = np.maximum(low - values, values - high)
        far = (beyond > high - low).sum() * (not self.clips)
        most = (beyond > 0).sum() * (len(values) >= 10)  # as after a change of units
        if count := (most if most > len(values) / 2 else far):
            notice(
                f"{self.name!r} is far outside its training range, {low:.6g} to {high:.6g}, in "
                f"{counted(count, 'row')}, such as {values[beyond.argmax()]:.6g}. Predictions "
                "there are unreliable. Has its unit changed?"
            )
