"""The arguments of `fit`, checked and turned into codes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from endebias.core.errors import EndebiasError
from endebias.robust.rows import UNKNOWN

MOST_GROUPS = 100


def _per_row(name: str, values: Any, rows: int, dimensions: tuple[int, ...]) -> np.ndarray:
    array = np.asarray(values, dtype=object)
    if array.ndim not in dimensions or len(array) != rows or not array.size:
        raise EndebiasError(
            f"{name} needs a value for each of {rows} rows, not shape {array.shape}."
        )
    return array


def label_codes(y: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and the votes as rows × annotators. Several annotators may leave gaps."""
    if y is None:
        raise EndebiasError("RobustClassifier requires y to be passed, but the target y is None.")
    shape = np.asarray(y, dtype=object).shape
    if len(shape) == 2 and shape[1] > 1:
        cells = _per_row("y", y, rows, (2,))
        given = ~pd.isna(cells)
        labels = np.array(cells[given].tolist())
        if labels.dtype.kind == "f" and (labels % 1 == 0).all():  # Gaps turn integers to floats.
            labels = labels.astype(int)
    else:
        labels, given = column_or_1d(y, warn=True), np.ones((rows, 1), bool)
        _per_row("y", labels, rows, (1,))
        if labels.dtype == object and pd.isna(labels).any():
            raise EndebiasError(
                f"y lacks a label in row {pd.isna(labels).argmax()}. Drop that row."
            )
        assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    votes = np.full(given.shape, UNKNOWN, np.int32)
    classes, votes[given] = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise EndebiasError(f"The labels hold one class or none, {classes}; two are needed.")
    if (bare := ~given.any(axis=1)).any():
        raise EndebiasError(f"No annotator labelled row {bare.argmax()}. Drop that row.")
    return classes, votes


def checked_codes(verified: ArrayLike | None, classes: np.ndarray, rows: int) -> np.ndarray:
    if verified is None:
        return np.full(rows, UNKNOWN)
    values = _per_row("verified", verified, rows, (1,))
    known = {label: code for code, label in enumerate(classes.tolist())}
    codes = np.array([UNKNOWN if pd.isna(v) else known.get(v, -2) for v in values.tolist()])
    if (strange := codes == -2).any():
        raise EndebiasError(
            f"verified has {values[strange][0]!r} in row {strange.argmax()}, which is not among "
            f"the classes {classes.tolist()}. Give each checked row's class, and None elsewhere."
        )
    if np.asarray(verified).dtype == bool and classes.dtype != bool:
        raise EndebiasError("verified takes each checked row's class, not a mask of those rows.")
    return codes


def attribute_codes(attribute: ArrayLike | None, rows: int) -> tuple[np.ndarray, list[str]]:
    """A number for each combination of values, in sorted order, and its name. A gap is unknown."""
    if attribute is None:
        return np.zeros(rows, int), []
    table = pd.DataFrame(_per_row("sensitive_features", attribute, rows, (1, 2)))
    codes = table.groupby(list(table.columns)).ngroup().fillna(UNKNOWN).to_numpy(int)
    if codes.max() >= MOST_GROUPS:
        raise EndebiasError(
            f"sensitive_features has {codes.max() + 1} distinct values; at most "
            f"{MOST_GROUPS} can serve as groups. Bin a numeric attribute first."
        )
    firsts = table.to_numpy()[[np.argmax(codes == code) for code in range(codes.max() + 1)]]
    return codes, [" & ".join(map(str, values)) for values in firsts]


def row_weights(sample_weight: ArrayLike | None, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    weights = _per_row("sample_weight", sample_weight, rows, (1,)).astype(float)
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise EndebiasError(
            "Each sample_weight must be finite and at least zero, and not all zero."
        )
    return weights
