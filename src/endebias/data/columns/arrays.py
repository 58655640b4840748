"""Many numbers in one place: an array, or a column whose cells are lists."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice
from endebias.data.cells.categories import is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.columns.encoder import Encoder, Stored
from endebias.data.columns.numbers import Number
from endebias.data.columns.scaling import Scaling
from endebias.data.table import Table


class Array(Encoder):
    """An array, or the X of an .npz file, in its own units."""

    kind: Literal["array"] = "array"
    name: str = "X"
    width: PositiveInt
    guards: list[Number | None] = Field(default_factory=list)  # by column; None leaves it out
    embedded: bool = False
    columns: list[str] = Field(default_factory=list)  # if it came from a data frame

    def read(self, table: Table) -> np.ndarray:
        if table.array is None and self.columns:
            values = np.column_stack([numbers(table, table.column(name)) for name in self.columns])
            if (gaps := np.isnan(values)).any():
                at = gaps.any(axis=0).argmax()
                raise table.cell_error(table.column(self.columns[at]), gaps[:, at], "is missing.")
            table = replace(table, array=values)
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
            guarded = guard.guarded(array[:, at]) if guard else 0
            if changes:
                array[:, at] = guarded
        return array


def array_column(table: Table, at: int) -> pd.Series:
    assert table.array is not None
    return pd.Series(table.array[:, at], table.cells.index, float, f"column {at}")


class Vector(Encoder):
    """An embedding in one column. Its coordinates share one deviation, and a gap is their mean."""

    kind: Literal["embedding"] = "embedding"
    mean: Stored
    deviation: PositiveFloat

    @classmethod
    def learn(cls, table: Table, name: str) -> Self:
        values = _vectors(table, name)
        scaling = Scaling.shared(values[~np.isnan(values[:, 0])])
        return cls(name=name, mean=scaling.mean, deviation=float(scaling.unit) or 1.0)

    @property
    def width(self) -> int:
        return len(self.mean)

    def read(self, table: Table) -> np.ndarray:
        values = _vectors(table, self.name, self.width)
        if gaps := np.isnan(values[:, 0]).sum():
            notice(f"{self.name!r} lacks {counted(gaps, 'value')}; its mean stands in.")
        return np.nan_to_num(values - self.mean) / self.deviation


def _vectors(table: Table, name: str, width: int = 0) -> np.ndarray:
    cells = table.column(name)
    if width and is_missing(cells).all():
        return np.full((len(cells), width), np.nan)
    values = table.vectors.get(str(cells.name))
    if values is None or width not in (0, values.shape[1]):
        raise EndebiasError(f"{table.path}: each cell of {name!r} needs a list of {width} numbers.")
    if (broken := ~np.isfinite(values).all(axis=1) & ~np.isnan(values).all(axis=1)).any():
        raise table.cell_error(cells, broken, "holds NaN or infinity.")
    return values
