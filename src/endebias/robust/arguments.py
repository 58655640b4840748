"""The labels, checks and attributes of an entry, as codes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.crossfit.rows import UNKNOWN
from endebias.data.entry import Entry, respelt, without_gaps
from endebias.data.featuriser import Encoded

MOST_GROUPS = 100
ECHO, FEWEST_SHARED = 0.98, 20  # the agreement of two annotators, and over how many rows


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


def without_echoes(votes: np.ndarray) -> np.ndarray:
    """Two annotators who never disagree are one opinion, however many rows they share."""
    if votes.shape[1] == 1:
        return votes
    row, who = np.nonzero(votes >= 0)

    def pairs(key: np.ndarray) -> np.ndarray:
        marks = sparse.csr_array((np.ones(len(who)), (who, key)))
        return (marks @ marks.T).toarray()

    shared, agreed = pairs(row), pairs(row * (votes.max() + 1) + votes[row, who])
    votes = votes.copy()
    for first, second in np.argwhere(
        np.triu((shared >= FEWEST_SHARED) & (agreed > ECHO * shared), 1)
    ):
        votes[votes[:, first] == votes[:, second], second] = UNKNOWN
    return votes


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


def group_codes(entry: Entry, encoded: Encoded) -> np.ndarray:
    """A number for each person, site or period. An identifier that repeats serves by itself."""
    values = entry.groups
    if values is None and (ids := encoded.repeated_id) is not None:
        notice(f"{ids.name!r} repeats, so the rows that share a value of it are held out together.")
        values = ids.replace("", None).to_numpy(object)
    if values is None:
        return np.full(len(entry.rows), UNKNOWN)
    codes = pd.factorize(pd.Series(values).map(str, na_action="ignore"), sort=True)[0]
    if codes.min() == codes.max() == 0:
        raise EndebiasError("Rows can be held out by group only if there are two groups or more.")
    return codes


def with_cue(entry: Entry, cue: Any) -> np.ndarray | None:
    """A column named as the cue joins the attributes, and stays an input."""
    X, given = entry.X, entry.attributes
    if cue in ("auto", "accept", "off", None) or isinstance(cue, bool):
        return given
    if isinstance(X, pd.DataFrame) and cue in X:
        cells = X[cue].to_numpy(object)
    elif isinstance(cue, int | np.integer) and 0 <= cue < X.shape[1]:
        cells = X.tocsr()[:, [cue]].toarray() if sparse.issparse(X) else np.asarray(X)[:, cue]
    else:
        raise EndebiasError(f"cue must be 'auto', 'accept', 'off' or a column, not {cue!r}.")
    cells = respelt(cells.ravel().astype(object), str(cue))[:, None]
    return cells if given is None else np.hstack([given, cells])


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
