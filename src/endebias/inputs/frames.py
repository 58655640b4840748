"""A data frame in Python, read as the command line reads a file."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.inputs.reading import numbers_or_text
from endebias.inputs.table import Table


def needs_encoding(X: Any) -> bool:
    """A frame of complete numbers is used as it is, like an array."""
    if not isinstance(X, pd.DataFrame):
        return False
    numeric = all(map(pd.api.types.is_numeric_dtype, X.dtypes))
    return not numeric or bool(X.isna().any(axis=None))


def frame_table(frame: pd.DataFrame) -> Table:
    """Image paths start from the working folder."""
    columns = {str(name): cells.reset_index(drop=True) for name, cells in frame.items()}
    if len(columns) < frame.shape[1]:
        raise EndebiasError("X has two columns of the same name.")
    return Table(Path("X"), numbers_or_text(columns, len(frame)))


def as_frame(X: Any) -> Any:
    """A sequence of texts or image paths becomes a frame of one column."""
    if isinstance(X, list | tuple | pd.Series | np.ndarray) and np.ndim(X) == 1:
        cells = pd.Series(X)
        if len(cells) and isinstance(cells.iloc[0], str | Path):
            return cells.map(str, na_action="ignore").to_frame("input")
    return X
