"""Cells that each hold a list of numbers, such as an embedding."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd


def vector_columns(columns: Iterable[tuple[Any, pd.Series]]) -> dict[str, np.ndarray]:
    """Those whose lists have one length, each as rows × length. An empty cell is a row of NaN."""
    found = {str(name): _vectors(cells) for name, cells in columns if cells.dtype.kind == "O"}
    return {name: values for name, values in found.items() if values is not None}


def _vectors(cells: pd.Series) -> np.ndarray | None:
    values = None
    for row in np.flatnonzero(cells.notna()):
        if (vector := _vector(cells.array[row])) is None:
            return None
        if len(vector):
            if values is None:
                values = np.full((len(cells), len(vector)), np.nan, np.float32)
            if len(vector) != values.shape[1]:
                return None
            values[row] = vector
    return values


def _vector(cell: Any) -> np.ndarray | None:
    """A text file spells a list as JSON does."""
    try:
        if isinstance(cell, str) and cell[:1] in ("[", ""):
            cell = json.loads(cell.replace("null", "NaN") or "[]")
        vector = np.asarray(cell)
    except (ValueError, RecursionError):
        return None
    return vector if vector.ndim == 1 and vector.dtype.kind in "iuf" else None
