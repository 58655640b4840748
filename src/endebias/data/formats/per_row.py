"""Arguments with a value for each row of X. One that has an index is never misplaced in silence."""

from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.data.formats.frames import are_texts

INDEXED = pd.Series | pd.DataFrame


def with_index(X: Any, *arguments: Any) -> tuple[Any, pd.Index]:
    """X with a shape, and its rows' index: its own, or else the first argument's that has one."""
    indexes = [holder.index for holder in (X, *arguments) if isinstance(holder, INDEXED)]
    if not hasattr(X, "shape"):
        X = np.asarray(X, object if are_texts(X) else None)
    if not X.shape or not X.shape[0]:
        raise EndebiasError(f"X needs rows, and has the shape {X.shape}.")
    return X, next((i for i in indexes if len(i) == X.shape[0]), pd.RangeIndex(X.shape[0]))


def per_row(name: str, values: Any, index: pd.Index, dimensions: tuple[int, ...]) -> np.ndarray:
    """As an array, in the order of `index`."""
    values = in_order(name, values, index)
    array = np.asarray(values, object if are_texts(values) and isinstance(values, list) else None)
    if array.ndim not in dimensions or len(array) != len(index) or not array.size:
        raise EndebiasError(
            f"{name} needs a value for each of {len(index)} rows, not shape {array.shape}."
        )
    return array


def in_order(name: str, values: Any, index: pd.Index) -> Any:
    """An index of 0, 1, 2… may be the rows' own or just a default, so it decides no order."""
    if not isinstance(values, INDEXED) or len(values) != len(index) or values.index.equals(index):
        return values
    shared = values.index.to_flat_index().isin(index.to_flat_index())
    default = is_default(index) or is_default(values.index)
    if shared.all() and values.index.is_unique and index.is_unique and not default:
        notice(f"{name} is in another order than X, and was matched to it by their index.")
        return values.loc[index]
    if shared.all() or (shared.any() and not default):
        raise EndebiasError(
            f"The index of {name} differs from that of the other rows, so it is unclear which "
            f"value is whose. Give {name}.loc[X.index] to match them by index, or "
            f"{name}.to_numpy() if they are already in the same order."
        )
    notice(f"{name} has another index than X, so it was read by position.")
    return values


def is_default(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index)))
