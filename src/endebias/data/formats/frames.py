"""What Python users pass as X, in the shape that a file is read into."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.cells.vectors import vector_columns
from endebias.data.formats.reading import numbers_or_text
from endebias.data.table import Table

SOURCE = Path("X")  # Image paths start from the working folder.


def all_numbers(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes) and not frame.isna().any(axis=None)


def frame_table(frame: pd.DataFrame) -> Table:
    columns = {str(name): cells.reset_index(drop=True) for name, cells in frame.items()}
    if len(columns) < frame.shape[1]:
        raise EndebiasError("X has two columns of the same name.")
    vectors = vector_columns(columns.items())
    return Table(SOURCE, numbers_or_text(columns, len(frame)), vectors=vectors)


def array_table(array: Any) -> Table:
    return Table(SOURCE, numbers_or_text({}, array.shape[0]), array=array)


def are_texts(X: Any) -> bool:
    """Whether X is a sequence of texts or image paths, some of which may be missing."""
    if not isinstance(X, list | tuple | pd.Series | np.ndarray) or getattr(X, "ndim", 1) != 1:
        return False
    return isinstance(next((cell for cell in X if pd.isna(cell) is not True), None), str | Path)


def as_frame(X: Any) -> Any:
    """Texts or image paths become a frame of one column."""
    if are_texts(X):
        return pd.Series(X, dtype=object).map(str, na_action="ignore").to_frame("input")
    return X
