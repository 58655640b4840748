"""An estimator's arguments as a `Dataset`. Each is matched to X, and read as a file's cells."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from endebias.core.errors import EndebiasError
from endebias.data.attributes import Coded, read_attributes
from endebias.data.cells.categories import is_missing
from endebias.data.dataset import Dataset
from endebias.data.formats.per_row import per_row, with_index
from endebias.data.formats.reading import numbers_or_text
from endebias.data.labels import UNKNOWN
from endebias.data.table import Table


def labelled(
    X: Any,
    y: Any,
    *,
    quantity: bool = False,
    sensitive_features: Any = None,
    verified: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    cue: Any = None,
) -> Dataset:
    """With X's rows as `own`, not yet encoded. `cue` is a column of X, by name or position."""
    if y is None:
        raise EndebiasError("This estimator requires y to be passed, but the target y is None.")
    picks = verified if isinstance(verified, pd.DataFrame) else None
    others = (sensitive_features, verified if picks is None else None, sample_weight, groups)
    X, index = with_index(X, y, *others)
    verified, design = (verified, None) if picks is None else _from_picks(picks, len(index))
    weights = read_weights(sample_weight, index)
    weighed = np.flatnonzero(weights)

    def table(name: str, given: Any, dimensions: tuple[int, ...] = (1,)) -> Table | None:
        if given is None:
            return None
        return argument_table(
            name, given, per_row(name, given, index, dimensions)[weighed], weighed
        )

    labels = per_row("y", y, index, (1, 2))[weighed]
    if quantity or labels.ndim == 1 or labels.shape[1] == 1:
        labels = column_or_1d(labels, warn=True)[:, None]
    checks = None if verified is None else per_row("verified", verified, index, (1,))[weighed]
    if checks is not None and checks.dtype == bool and (quantity or not _are_booleans(labels)):
        truth = "value" if quantity else "class"
        raise EndebiasError(f"verified takes each checked row's {truth}, not a mask of those rows.")

    given = argument_table("y", y, as_numbers(labels), weighed)
    dataset = Dataset.labelled(
        given,
        list(given.cells),
        quantity,
        verified=None
        if checks is None
        else argument_table("verified", verified, as_numbers(checks), weighed),
        attributes=table("sensitive_features", sensitive_features, (1, 2)),
        groups=table("groups", groups),
    )
    if not quantity:
        kept = dataset.rows
        dataset = _with_own_classes(dataset, labels[kept], None if checks is None else checks[kept])
        classes = np.asarray(dataset.classes)
        if pd.isna(labels).any() and classes.dtype.kind == "f":  # Gaps made them floats.
            dataset = replace(dataset, classes=classes.astype(int))
    rows = weighed[dataset.rows]
    if len(rows) < len(index):
        X = _safe_indexing(X.tocsr() if sparse.issparse(X) else X, rows)
    return replace(
        dataset,
        rows=rows,
        index=index,
        weights=weights[rows],
        own=X,
        design=None if design is None else design[rows],
        attributes=[replace(each, column="") for each in dataset.attributes],
        cue=None if cue is None else _named_cue(X, cue, rows),
    )


def _from_picks(picks: pd.DataFrame, size: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's check and design, from the frame that `to_check` gave, with `checked` added."""
    if "row" not in picks or "checked" not in picks or not picks.row.isin(range(size)).all():
        raise EndebiasError(
            "A frame given as verified needs the columns checked and row, with positions among "
            f"the {size:,} rows of X. Add the column checked to the frame that to_check gave."
        )
    checked, design = np.full(size, None), np.full(size, "", object)
    decided = picks[picks.checked.notna()]
    if (decided.groupby("row").checked.nunique() > 1).any():
        raise EndebiasError("verified checks a row twice, and differently.")
    checked[decided.row.to_numpy(int)] = decided.checked.to_numpy(object)
    if "design" not in picks:
        return checked, None
    drawn = picks[picks.design.fillna("") != ""]
    design[drawn.row.to_numpy(int)] = drawn.design.to_numpy(object)
    return checked, design


def argument_table(name: str, given: Any, values: np.ndarray, rows: np.ndarray) -> Table:
    """The `values` of the argument `given`, under its own names if it has any."""
    values = values.reshape(len(values), -1)
    own = list(getattr(given, "columns", [getattr(given, "name", None)]))
    names = [name if each is None else str(each) for each in own]
    if len(set(names)) != values.shape[1]:
        names = [f"{name} {at}" for at in range(values.shape[1])]
    columns = {each: pd.Series(cells) for each, cells in zip(names, values.T, strict=True)}
    cells = numbers_or_text(columns, len(values)).set_axis(pd.Index(rows, name="row"))
    # A categorical's values are declared, so NA or null among them is a value.
    return Table(
        Path(name), cells, literal=isinstance(getattr(given, "dtype", None), pd.CategoricalDtype)
    )


def as_numbers(labels: np.ndarray) -> np.ndarray:
    """True is the class 1, as in Python."""
    if not _are_booleans(labels):
        return labels
    return np.where(pd.isna(labels), np.nan, labels).astype(float)


def _are_booleans(values: np.ndarray) -> bool:
    return pd.api.types.infer_dtype(values.ravel()) == "boolean"


def _with_own_classes(dataset: Dataset, labels: np.ndarray, checks: np.ndarray | None) -> Dataset:
    """Each class as the user most often wrote it, and sorted, as scikit-learn has them."""
    assert dataset.classes is not None
    table = dataset.table
    gaps = np.column_stack([is_missing(cells, table.literal) for _, cells in table.cells.items()])
    written = _commonest(labels.ravel(), np.where(gaps, UNKNOWN, dataset.votes).ravel())
    if checks is not None:
        written = _commonest(checks, dataset.checked) | written
    own = [written[code] for code in range(len(dataset.classes))]
    is_text = any(isinstance(each, str) for each in own)
    if is_text:
        classes = np.array([*map(str, own)], str if labels.dtype.kind == "U" else object)
    else:
        classes = np.array(own)
        assert_all_finite(classes, input_name="y")
        check_classification_targets(np.resize(classes, 4 * len(classes)))
        if labels.dtype != object:
            classes = classes.astype(labels.dtype)
    classes, place = np.unique(classes, return_inverse=True)
    place = np.append(place, UNKNOWN).astype(np.int32)
    return replace(
        dataset, classes=classes, votes=place[dataset.votes], checked=place[dataset.checked]
    )


def _commonest(values: np.ndarray, codes: np.ndarray) -> dict[int, Any]:
    known = codes != UNKNOWN
    counts = pd.DataFrame({"code": codes[known], "value": values[known]}).value_counts()
    return dict(reversed(counts.index.tolist()))


def _named_cue(X: Any, cue: Any, rows: np.ndarray) -> Coded:
    if isinstance(X, pd.DataFrame) and cue in X:
        cells = X[cue].to_numpy()
    elif isinstance(cue, int | np.integer) and 0 <= cue < X.shape[1]:
        cells = X.tocsr()[:, [cue]].toarray() if sparse.issparse(X) else np.asarray(X)[:, cue]
    else:
        raise EndebiasError(f"cue must be 'auto', 'accept', 'off' or a column, not {cue!r}.")
    table = argument_table(str(cue), None, cells, rows)
    return replace(read_attributes(table, [str(cue)], "to learn from")[0], column="")


def read_weights(sample_weight: Any, index: pd.Index) -> np.ndarray:
    if sample_weight is None:
        return np.ones(len(index))
    weights = per_row("sample_weight", sample_weight, index, (1,)).astype(float)
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise EndebiasError(
            "Each sample_weight must be finite and at least zero, and not all zero."
        )
    return weights
