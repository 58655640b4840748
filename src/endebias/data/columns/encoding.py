"""How each kind of column becomes features. Saved models hold these, so their fields are fixed."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.core.settings import Strict
from endebias.data.cells.categories import as_text, categories, codes
from endebias.data.cells.numbers import numbers
from endebias.data.columns.embedded import Picture, Prose
from endebias.data.columns.scaling import Scaling
from endebias.data.limits import check_limit
from endebias.data.table import Table

MOST_CATEGORIES = 100
WILD = 20  # times the range of the middle 98% of a column, from its centre


class Number(Strict):
    """Standardised. A missing value is the mean, with a flag if training met any."""

    kind: Literal["number"] = "number"
    name: str
    mean: float
    deviation: PositiveFloat
    flags_missing: bool
    seen: tuple[float, float] | None = None  # the range in training, without wild values
    clips: bool = False  # whether training met wild values; all are then held to `seen`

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

    def encode(self, table: Table) -> np.ndarray:
        values = numbers(table, table.column(self.name))
        if (missing := np.isnan(values)).any():
            notice(f"{self.name!r} lacks {counted(missing.sum(), 'value')}; its mean stands in.")
        scores = np.where(missing, 0, (self.guarded(values) - self.mean) / self.deviation)
        return np.column_stack([scores, missing]) if self.flags_missing else scores[:, None]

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


class Category(Strict):
    """One-hot and centred, so that an unknown category, all zeros, is the average one."""

    kind: Literal["category"] = "category"
    name: str
    shares: dict[str, float]

    @classmethod
    def learn(cls, cells: pd.Series, literal: bool) -> Self:
        known = categories(cells, literal)
        shares = np.bincount(codes(cells, known)) / len(cells)
        kept = sorted(np.argsort(-shares, kind="stable")[:MOST_CATEGORIES])
        return cls(name=cells.name, shares={known[i]: shares[i] for i in kept})

    @property
    def width(self) -> int:
        return len(self.shares)

    def encode(self, table: Table) -> np.ndarray:
        cells = table.column(self.name)
        which = codes(cells, list(self.shares))
        if (unknown := which < 0).any():
            notice(
                f"{self.name!r} has an unseen or rare category in {counted(unknown.sum(), 'row')} "
                f"({listed(as_text(cells[unknown]).unique())}); the average one stands in."
            )
        rows = np.vstack([np.eye(self.width) - list(self.shares.values()), np.zeros(self.width)])
        return rows.astype(np.float32)[which]


class Array(Strict):
    """An array, or the X of an .npz file, in its own units."""

    kind: Literal["array"] = "array"
    name: str = "X"
    width: PositiveInt
    guards: list[Number | None] = Field(default_factory=list)  # by column; None leaves it out

    def encode(self, table: Table) -> np.ndarray:
        if table.array is None or table.array.shape[1] != self.width:
            found = "is not one" if table.array is None else f"has {table.array.shape[1]}"
            raise EndebiasError(
                f"The model needs an .npz file whose X has {self.width} features; "
                f"{table.path} {found}."
            )
        if not self.guards or sparse.issparse(table.array):
            return table.array
        changes = any(guard is None or guard.clips for guard in self.guards)
        array = table.array.copy() if changes else table.array
        for at, guard in enumerate(self.guards):
            values = guard.guarded(array[:, at]) if guard else 0
            if changes:
                array[:, at] = values
        return array


def array_column(table: Table, at: int) -> pd.Series:
    assert table.array is not None
    return pd.Series(table.array[:, at], table.cells.index, float, f"column {at}")


Input = Annotated[Number | Category | Picture | Prose | Array, Field(discriminator="kind")]


def encode(table: Table, inputs: Sequence[Input], dtype: str = "f4") -> np.ndarray:
    edges = np.cumsum([0, *(column.width for column in inputs)])
    check_limit(table.path, len(table) * edges[-1], "input values (rows × encoded columns)")
    features = np.empty((len(table), edges[-1]), dtype)
    for column, start in zip(inputs, edges, strict=False):
        features[:, start : start + column.width] = column.encode(table)
    return features


def source_column(inputs: Sequence[Input], feature: int) -> str | int:
    """The column that an encoded feature came from: its name, or its position in an array."""
    if isinstance(inputs[0], Array):
        return feature
    ends = np.cumsum([column.width for column in inputs])
    return inputs[int(ends.searchsorted(feature, "right"))].name
