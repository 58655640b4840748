"""The training rows, in an order of their own and with copies merged.

So the order of a file changes nothing, and a row's copies cannot vouch for its label.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

FEWEST_TO_INFER = 100  # rows, to infer anything about flips or a cue
UNKNOWN = -1


@dataclass(frozen=True)
class Rows:
    """Arrays end in classes × rows elsewhere, because NumPy sums over a short last axis slowly."""

    X: Any  # dense or sparse
    votes: np.ndarray  # rows × annotators
    checked: np.ndarray
    attribute: np.ndarray
    weights: np.ndarray
    groups: np.ndarray  # rows of one person, site or period share a number
    classes: int
    own: Any = None  # the user's own frame or texts, for the user's own estimator

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: np.ndarray) -> Self:
        arrays = ("X", "votes", "checked", "attribute", "weights", "groups")
        parts = {name: getattr(self, name)[rows] for name in arrays}
        return replace(self, **parts, own=None if self.own is None else self.own.iloc[rows])

    @cached_property
    def shares(self) -> np.ndarray:
        """The labels at face value, as classes × rows: a checked class, or else the votes."""
        counts = np.zeros((self.classes + 1, len(self)), "f4")  # The last row takes the gaps.
        for column in self.votes.T:
            counts[np.where(self.checked < 0, column, self.checked), np.arange(len(self))] += 1
        return counts[:-1] / counts[:-1].sum(axis=0)

    @property
    def labels(self) -> np.ndarray:
        return self.shares.argmax(axis=0)

    def distinct(self) -> tuple[Self, np.ndarray]:
        """The rows to learn from, and each original row's position among them."""
        place = _projection(self.X)
        keys = np.vstack([self.groups, self.attribute, self.checked, self.votes.T, place])
        order = np.lexsort(keys)
        first = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
        if not _are_copies(place[order][first], np.diff(np.flatnonzero(np.append(first, True)))):
            first[:] = True
        position = (first.cumsum() - 1)[order.argsort()]
        weights = np.bincount(position, self.weights)
        return replace(self.take(order[first]), weights=weights / weights.mean()), position

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Self, np.ndarray, np.ndarray]:
        """About `size` rows, weighted to stand for all. Small cells and checked rows stay whole.

        With their positions, and which of them a simple random sample would hold.
        """
        if len(self) <= size:
            return self, np.arange(len(self)), np.ones(len(self), bool)
        cells = np.unique(self.attribute * self.classes + self.labels, return_inverse=True)[1]
        counts, draws = np.bincount(cells), rng.random(len(self))
        chance = np.maximum(size / len(self), size / (4 * len(counts) * counts)).clip(max=1)
        chance = np.where(self.checked < 0, chance[cells], 1)
        kept = np.flatnonzero(draws < chance)
        weights = (self.weights / chance)[kept]
        sample = replace(self.take(kept), weights=weights / weights.mean())
        return sample, kept, draws[kept] < size / len(self)


def _projection(X: Any) -> np.ndarray:
    """A number for each row, equal only for equal rows, and in the same order in any units."""
    extent = X.max(axis=0) - X.min(axis=0)
    extent = np.ravel(extent.toarray() if sparse.issparse(extent) else extent)
    direction = np.random.default_rng(0).standard_normal(len(extent)) / np.where(extent, extent, 1)
    # Not BLAS, whose rounding depends on where a row stands.
    return X @ direction if sparse.issparse(X) else np.einsum("ij,j->i", X, direction)


def _are_copies(places: np.ndarray, counts: np.ndarray) -> bool:
    """Copies nearly always share a label. Different people with equal columns often do not."""
    _, which, labellings = np.unique(places, return_inverse=True, return_counts=True)
    repeated = np.bincount(which, counts) > 1
    enough = len(places) >= FEWEST_TO_INFER or counts.sum() < FEWEST_TO_INFER
    return enough and (labellings[repeated] > 1).sum() <= 0.1 * repeated.sum()
