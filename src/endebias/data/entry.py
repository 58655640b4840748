"""What `fit` is told about each row: matched to X, cleaned as a file's cells are, and sifted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import column_or_1d

from endebias.core.errors import EndebiasError
from endebias.data.annotations import doubt_unrelated
from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.examples import labelled_rows
from endebias.data.featuriser import Encoded
from endebias.data.formats.frames import SOURCE
from endebias.data.formats.per_row import per_row, with_index
from endebias.data.formats.reading import numbers_or_text
from endebias.data.table import TEXT, Table
from endebias.data.targets import refuse_several_labels


@dataclass(frozen=True)
class Entry:
    """The rows that have a label and some weight. A gap in an array is None or NaN."""

    X: Any  # as the user gave it
    y: np.ndarray  # rows × annotators
    verified: np.ndarray | None
    attributes: np.ndarray | None  # rows × attributes
    weights: np.ndarray
    rows: np.ndarray  # their positions among all that were given
    index: pd.Index  # of all that were given
    groups: np.ndarray | None = None  # whose rows are held out together

    def spread(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """With a line of `fill` for each row that was left out."""
        if len(self.rows) == len(self.index):
            return values
        whole = np.full((len(self.index), *values.shape[1:]), fill, values.dtype)
        whole[self.rows] = values
        return whole


def enter(
    X: Any,
    y: Any,
    *,
    sensitive_features: Any = None,
    verified: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    quantity: bool = False,
) -> Entry:
    """`y` holds classes, in a column for each annotator, or else a `quantity`."""
    if y is None:
        raise EndebiasError("This estimator requires y to be passed, but the target y is None.")
    X, index = with_index(X, y, sensitive_features, verified, sample_weight, groups)
    weights = _weights(sample_weight, index)
    rows, raw = np.flatnonzero(weights), not isinstance(X, Encoded)

    labels, name = per_row("y", y, index, (1, 2))[rows], _name(y, "y")
    if quantity or labels.ndim == 1 or labels.shape[1] == 1:
        labels = column_or_1d(labels, warn=True)[:, None]
    checked = None if verified is None else per_row("verified", verified, index, (1,))[rows]
    if raw:
        labels, checked, found = _labelled(labels, checked, name, rows, _is_literal(y), quantity)
        rows = rows[found]

    attributes = None
    if sensitive_features is not None:
        given = per_row("sensitive_features", sensitive_features, index, (1, 2))[rows]
        attributes = given.astype(object).reshape(len(rows), -1)
        names = getattr(sensitive_features, "columns", None)
        for at, cells in enumerate(attributes.T if raw else []):
            name = _name(sensitive_features, "sensitive_features") if names is None else names[at]
            attributes[:, at] = respelt(cells, str(name), _is_literal(sensitive_features))
    if groups is not None:
        groups = respelt(
            per_row("groups", groups, index, (1,))[rows], "groups", _is_literal(groups)
        )
    X = _take(X, rows) if len(rows) < len(index) else X
    return Entry(X, labels, checked, attributes, weights[rows], rows, index, groups)


def respelt(values: np.ndarray, name: str, literal: bool = False) -> np.ndarray:
    """Each text in its value's commonest spelling, or None if it stands for no value."""
    if not _has_text(values):
        return values
    cells = _text(values, name)
    given = np.flatnonzero(~is_missing(cells, literal))
    which = codes(cells.iloc[given], categories(cells.iloc[given], literal=True))
    # With its padding, so that a prediction equals the user's own label.
    spellings = pd.Series(values[given]).astype(str).groupby(which)
    usual = np.array([group.mode()[0] for _, group in spellings], object)
    result = np.full(len(values), None, object)
    result[given] = usual[which]
    return result


def _labelled(
    labels: np.ndarray,
    checked: np.ndarray | None,
    name: str,
    rows: np.ndarray,
    literal: bool,
    quantity: bool,
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """The clean labels and checks of the rows that have either, and those rows."""
    clean: np.ndarray = labels.ravel()
    shape = labels.shape
    if quantity and labels.dtype.kind not in "biuf":
        table = _table({name: clean}, rows)
        clean = numbers(table, table.cells[name], "A regression needs one in every row.")
    elif not quantity:
        clean = respelt(clean, name, literal)
        if _has_text(clean):
            table = _table({name: clean}, rows.repeat(shape[1]))
            refuse_several_labels(table, table.cells[name], table.cells[name].unique().tolist())
    clean = clean.reshape(shape)
    bare = pd.isna(clean).all(axis=1)
    if checked is not None and not quantity:
        classes = pd.unique(clean[~pd.isna(clean)]).tolist()
        if checked.dtype == bool and not all(isinstance(label, bool) for label in classes):
            raise EndebiasError(
                "verified takes each checked row's class, not a mask of those rows."
            )
        checked = as_labels(checked, classes)
    if checked is not None and (rescued := bare & ~pd.isna(checked)).any():
        clean = clean.copy()
        clean[rescued, 0], bare = checked[rescued], bare & ~rescued
    if checked is not None and not quantity:
        _doubt(checked, clean)
    if bare.any():  # For its notice.
        shown = np.where(bare, labels[:, 0].astype(object), "a label")
        labelled_rows(_table({name: shown}, rows), [name])
    clean = clean[~bare]
    if not quantity and pd.isna(labels).any() and not pd.isna(clean).any():
        clean = without_gaps(clean)
    if labels.dtype.kind == "U" and not pd.isna(clean).any():
        clean = clean.astype(labels.dtype)
    return clean, None if checked is None else checked[~bare], np.flatnonzero(~bare)


def without_gaps(labels: np.ndarray) -> np.ndarray:
    """In the type that they had before gaps turned them to objects or floats."""
    labels = labels if _has_text(labels) else np.array(labels.tolist())
    whole = labels.dtype.kind == "f" and np.isfinite(labels).all() and (labels % 1 == 0).all()
    return labels.astype(int) if whole else labels


def as_labels(values: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Spelt as the classes are. What is no class stays as it is."""
    known = np.array([*classes, None], object)
    if not (_has_text(values) or _has_text(known)):
        return values
    cells = _text(values, "")
    which = codes(cells, _text(known[:-1], "").tolist())
    return np.where(which < 0, np.where(is_missing(cells), known[-1:], values), known[which])


def _doubt(checked: np.ndarray, labels: np.ndarray) -> None:
    first = labels[np.arange(len(labels)), pd.isna(labels).argmin(axis=1)]
    which, classes = pd.factorize(first.astype(object))
    doubt_unrelated(
        "verified", pd.Index(classes, object).get_indexer(checked.astype(object)), which
    )


def _take(X: Any, rows: np.ndarray) -> Any:
    if isinstance(X, Encoded):
        return X.take(rows)
    return _safe_indexing(X.tocsr() if sparse.issparse(X) else X, rows)


def _weights(sample_weight: Any, index: pd.Index) -> np.ndarray:
    if sample_weight is None:
        return np.ones(len(index))
    weights = per_row("sample_weight", sample_weight, index, (1,)).astype(float)
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise EndebiasError(
            "Each sample_weight must be finite and at least zero, and not all zero."
        )
    return weights


def _has_text(values: np.ndarray) -> bool:
    return values.dtype.kind in "OU" and any(isinstance(value, str) for value in values.flat)


def _text(values: np.ndarray, name: str) -> pd.Series:
    return as_text(pd.Series(values, name=name, dtype=object)).fillna("").str.strip().astype(TEXT)


def _table(columns: dict[str, np.ndarray], rows: np.ndarray) -> Table:
    cells = numbers_or_text({name: pd.Series(c) for name, c in columns.items()}, len(rows))
    return Table(SOURCE.with_name("y"), cells.set_axis(pd.Index(rows, name="row")))


def _name(values: Any, default: str) -> str:
    name = values.columns[0] if isinstance(values, pd.DataFrame) else getattr(values, "name", None)
    return default if name is None else str(name)


def _is_literal(values: Any) -> bool:
    """A categorical's values are declared, so NA or null among them is a value."""
    return isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)
