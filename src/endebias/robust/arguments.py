"""The labels, checks and attributes of an entry, as codes."""

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite

from endebias.core.errors import EndebiasError
from endebias.inputs.entry import Entry, without_gaps
from endebias.robust.rows import UNKNOWN

MOST_GROUPS = 100


def label_codes(entry: Entry) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and the votes as rows × annotators. Several annotators may leave gaps."""
    given = ~pd.isna(entry.y)
    labels = without_gaps(entry.y[given]) if given.shape[1] > 1 else entry.y[given]
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    votes = np.full(given.shape, UNKNOWN, np.int32)
    classes, votes[given] = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise EndebiasError(f"The labels hold one class or none, {classes}; two are needed.")
    return classes, votes


def first_votes(votes: np.ndarray) -> np.ndarray:
    return votes[np.arange(len(votes)), (votes >= 0).argmax(axis=1)]


def checked_codes(entry: Entry, classes: np.ndarray) -> np.ndarray:
    if entry.verified is None:
        return np.full(len(entry.rows), UNKNOWN)
    values, known = entry.verified.tolist(), {label: i for i, label in enumerate(classes.tolist())}
    codes = np.array([UNKNOWN if pd.isna(v) else known.get(v, -2) for v in values])
    if (strange := codes == -2).any():
        first = strange.argmax()
        raise EndebiasError(
            f"verified has {values[first]!r} in row {entry.rows[first]}, which is not among the "
            f"classes {classes.tolist()}. Give each checked row's class, and None elsewhere."
        )
    return codes


def attribute_codes(attributes: np.ndarray | None, rows: int) -> tuple[np.ndarray, list[str]]:
    """A number for each combination of values, in sorted order, and its name. A gap is unknown."""
    if attributes is None:
        return np.zeros(rows, int), []
    table = pd.DataFrame(attributes)
    codes = table.groupby(list(table.columns)).ngroup().fillna(UNKNOWN).to_numpy(int)
    if codes.max() >= MOST_GROUPS:
        raise EndebiasError(
            f"sensitive_features has {codes.max() + 1} distinct values; at most "
            f"{MOST_GROUPS} can serve as groups. Bin a numeric attribute first."
        )
    firsts = table.to_numpy()[[np.argmax(codes == code) for code in range(codes.max() + 1)]]
    return codes, [" & ".join(map(str, values)) for values in firsts]
