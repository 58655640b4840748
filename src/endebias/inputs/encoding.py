"""How each kind of column becomes features. Saved models hold these, so their fields are fixed."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from endebias.core.errors import EndebiasError
from endebias.core.settings import Strict
from endebias.inputs import pictures
from endebias.inputs.categories import as_text, categories, codes
from endebias.inputs.features import image_features
from endebias.inputs.limits import check_limit
from endebias.inputs.notices import counted, listed, notice
from endebias.inputs.numbers import numbers
from endebias.inputs.scaling import Scaling
from endebias.inputs.table import Table

MOST_CATEGORIES = 100


class Number(Strict):
    """Standardised. A missing value is the mean, with a flag if training met any."""

    kind: Literal["number"] = "number"
    name: str
    mean: float
    deviation: PositiveFloat
    flags_missing: bool

    @classmethod
    def learn(cls, name: str, values: np.ndarray) -> Self:
        scaling, gaps = Scaling.standard(values), bool(np.isnan(values).any())
        return cls(name=name, mean=scaling.mean, deviation=float(scaling.unit), flags_missing=gaps)

    @property
    def width(self) -> int:
        return 1 + self.flags_missing

    def encode(self, table: Table) -> np.ndarray:
        values = (numbers(table, table.column(self.name)) - self.mean) / self.deviation
        if (missing := np.isnan(values)).any():
            notice(f"{self.name!r} lacks {counted(missing.sum(), 'value')}; its mean stands in.")
        return np.column_stack([np.where(missing, 0, values), missing][: self.width])


class Category(Strict):
    """One-hot and centred, so that an unknown category, all zeros, is the average one."""

    kind: Literal["category"] = "category"
    name: str
    shares: dict[str, float]

    @classmethod
    def learn(cls, cells: pd.Series) -> Self:
        known = categories(cells)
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


class Picture(Strict):
    """A backbone's features over one deviation, as their relative sizes mean something."""

    kind: Literal["image"] = "image"
    name: str
    backbone: str
    width: PositiveInt
    deviation: PositiveFloat

    @classmethod
    def learn(cls, table: Table, cells: pd.Series, backbone: str) -> Self:
        features = image_features(pictures.existing_images(table, cells), backbone)
        deviation = float(Scaling.shared(features).unit) or 1.0
        return cls(name=cells.name, backbone=backbone, width=features.shape[1], deviation=deviation)

    def cells(self, table: Table) -> pd.Series:
        """By name, or else the only column of images: a table's model can read a folder."""
        found = [cells for _, cells in table.cells.items() if pictures.names_images(cells)]
        return found[0] if len(found) == 1 else table.column(self.name)

    def encode(self, table: Table) -> np.ndarray:
        paths = pictures.existing_images(table, self.cells(table))
        features = image_features(paths, self.backbone)
        if features.shape[1] != self.width:
            raise EndebiasError(f"{self.backbone!r} no longer gives {self.width} features.")
        return features / self.deviation


class Array(Strict):
    """The X of an .npz file, as it is."""

    kind: Literal["array"] = "array"
    name: str = "X"
    width: PositiveInt

    def encode(self, table: Table) -> np.ndarray:
        if table.array is None or table.array.shape[1] != self.width:
            found = "is not one" if table.array is None else f"has {table.array.shape[1]}"
            raise EndebiasError(
                f"The model needs an .npz file whose X has {self.width} features; "
                f"{table.path} {found}."
            )
        return table.array


Input = Annotated[Number | Category | Picture | Array, Field(discriminator="kind")]


def encode(table: Table, inputs: Sequence[Input]) -> np.ndarray:
    edges = np.cumsum([0, *(column.width for column in inputs)])
    check_limit(table.path, len(table) * edges[-1], "input values (rows × encoded columns)")
    features = np.empty((len(table), edges[-1]), np.float32)
    for column, start in zip(inputs, edges, strict=False):
        features[:, start : start + column.width] = column.encode(table)
    return features
