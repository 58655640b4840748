"""A column of categories."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import as_text, categories, codes
from endebias.data.columns.encoder import Encoder
from endebias.data.table import Table

MOST_DENSE = 100


class Category(Encoder):
    """Trees get its codes. Linear models get an indicator for each value, and an unknown value is
    the average one: the commonest values are dense and centred, and the others sparse.
    """

    kind: Literal["category"] = "category"
    shares: dict[str, float]
    rarer: list[str] = Field(default_factory=list)

    @classmethod
    def learn(cls, cells: pd.Series, literal: bool) -> Self:
        known = categories(cells, literal)
        shares = np.bincount(codes(cells, known)) / len(cells)
        order = np.argsort(-shares, kind="stable")
        common = {known[at]: shares[at] for at in sorted(order[:MOST_DENSE])}
        return cls(name=cells.name, shares=common, rarer=[known[at] for at in order[MOST_DENSE:]])

    @property
    def width(self) -> int:
        return len(self.shares)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {value: code for code, value in enumerate([*self.shares, *self.rarer])}

    @cached_property
    def _indicators(self) -> np.ndarray:
        centred = np.eye(self.width) - list(self.shares.values())
        return np.vstack([centred, np.zeros(self.width)]).astype(np.float32)

    def read(self, table: Table) -> np.ndarray:
        cells = table.column(self.name)
        which = codes(cells, list(self._codes))
        if (unknown := which < 0).any():
            notice(
                f"{self.name!r} has an unseen category in {counted(unknown.sum(), 'row')} "
                f"({listed(as_text(cells[unknown]).unique())}); the average one stands in."
            )
        return which

    def read_one(self, value: Any) -> np.ndarray | None:
        is_gap = value is None or (isinstance(value, float) and np.isnan(value))
        code = self._codes.get("" if is_gap else str(value))
        return None if code is None else np.array([code])

    def dense(self, values: np.ndarray) -> np.ndarray:
        return self._indicators[np.minimum(values, self.width)]

    @property
    def tree_width(self) -> int:
        return 1

    def for_trees(self, values: np.ndarray) -> np.ndarray:
        return np.where(values < 0, np.nan, values)[:, None]

    @property
    def terms(self) -> list[str]:
        return self.rarer

    def words(self, values: np.ndarray) -> Any:
        rows = np.flatnonzero(values >= self.width)
        marks = np.ones(len(rows), np.float32), (rows, values[rows] - self.width)
        return sparse.csr_matrix(marks, (len(values), len(self.rarer)))
