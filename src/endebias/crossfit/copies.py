"""Which rows are one case: a person's rows, and near copies of a row."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

FEW = 5  # copies of a row are always allowed, and a unit may hold one row in so many
BY_CHANCE = 0.02  # the share of unrelated rows that may pass for near copies
NEAR = 0.2  # of the usual distance between two rows, at most
SEARCHED = 8  # columns or components, in which candidates are looked for
MANY_VALUES = 20  # in a column, for two rows' agreeing on it to mean something


def units(X: Any, Z: Any, groups: np.ndarray | None = None) -> np.ndarray:
    """A number for each row, shared by the rows of one of the `groups`, and by near copies.

    `Z` is `X` in principal components. A group below 0 is unknown.
    """
    rows = X.shape[0]
    found = np.arange(rows)
    if not sparse.issparse(X) and rows > FEW:
        found = _linked(rows, _close(Z), _matching(X))
        # So many linked rows are a crowded region, and no copies.
        crowded = np.bincount(found)[found] > max(BY_CHANCE * rows, FEW)
        found = np.where(crowded, rows + np.arange(rows), found)
    if groups is not None:
        given = _chain(np.where(groups < 0, -1 - np.arange(rows), groups))
        joined = _linked(rows, _chain(found), given)
        # Copies that span the groups must not merge them all into one.
        found = joined if np.bincount(joined).max() <= rows / FEW else _linked(rows, given)
    return np.unique(found, return_inverse=True)[1]


def _close(Z: np.ndarray) -> np.ndarray:
    """Pairs of rows that are far nearer than chance would put them."""
    variances = Z[:: len(Z) // 20_000 + 1].var(axis=0, dtype=float) + 1e-30
    dimensions = variances.sum() ** 2 / (variances**2).sum()
    reach = np.sqrt(2 * variances.sum()) * min(NEAR, (BY_CHANCE / len(Z)) ** (1 / dimensions))
    leading, found = Z[:, :SEARCHED], []
    tree = KDTree(leading)
    for rows in np.array_split(tree.indices, len(Z) // 10_000 + 1):
        # A copy is many times nearer than any other row, so a rough search finds it.
        nearest = tree.query(leading[rows], FEW, eps=3, distance_upper_bound=reach)[1]
        pairs = np.array([rows.repeat(FEW), nearest.ravel()])
        pairs = pairs[:, (pairs[1] < len(Z)) & (pairs[0] != pairs[1])]
        found.append(pairs[:, np.linalg.norm(Z[pairs[0]] - Z[pairs[1]], axis=1) < reach])
    return np.hstack(found)


def _matching(X: np.ndarray) -> np.ndarray:
    """Pairs of rows that share too many rare values for chance, whatever their other columns."""
    columns = (np.unique(column, return_inverse=True)[1] for column in X.T[: 8 * SEARCHED])
    codes = [column.astype("i4") for column in columns if column.max() >= MANY_VALUES]
    counts = [np.bincount(column) for column in codes]
    rarities = [np.log(len(X) / count, dtype="f4") for count in counts]
    repeats = [(count * (count > 1)) @ r for count, r in zip(counts, rarities, strict=True)]
    found = [np.empty((2, 0), int)]
    for searched in np.argsort(-np.array(repeats))[:SEARCHED]:
        first, second = pairs = _chain(codes[searched])
        shared = sum(
            (column[first] == column[second]) * rarity[column[first]]
            for column, rarity in zip(codes, rarities, strict=True)
        )
        found.append(pairs[:, shared > np.log(len(X) * len(codes) ** 2 / BY_CHANCE)])
    return np.hstack(found)


def _chain(codes: np.ndarray) -> np.ndarray:
    """Pairs that link all the rows of each code."""
    order = np.argsort(codes, kind="stable")
    return np.array([order[:-1], order[1:]])[:, np.diff(codes[order]) == 0]


def _linked(rows: int, *pairs: np.ndarray) -> np.ndarray:
    ends = np.hstack(pairs)
    links = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(rows, rows))
    return connected_components(links, directed=False)[1]
