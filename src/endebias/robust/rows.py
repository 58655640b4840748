"""The training rows, in an order of their own and with copies merged.

So the order of a file changes nothing, and a row's copies cannot vouch for its label.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from endebias.crossfit.design import Design
from endebias.crossfit.features import Features
from endebias.crossfit.folds import file_order
from endebias.data.dataset import Dataset
from endebias.metrics.eval_set import numbered
from endebias.robust.flips.echoes import without_echoes

FEWEST_TO_JUDGE = 100  # rows, to doubt a label or move a threshold
MOST_ROWS = 30_000  # to look for a cue and to place thresholds


@dataclass(frozen=True)
class Rows:
    """They hold no checks, so all that is learnt from them can be scored on checks."""

    design: Design
    votes: np.ndarray  # rows × annotators
    attribute: np.ndarray  # below 0 where it is not known
    weights: np.ndarray
    classes: int
    worth: float = 1.0  # of a row as evidence: less than 1 if a person's rows err together

    @classmethod
    def of(
        cls, dataset: Dataset, features: Features, rng: np.random.Generator
    ) -> tuple[Self, np.ndarray]:
        """With the position among them of each of the data set's rows."""
        votes, attribute = without_echoes(dataset.votes), dataset.attribute_codes()[0]
        kept, position = _distinct(features.X, np.vstack([dataset.groups, attribute, votes.T]))
        times = file_order(features.X, dataset.y) if dataset.times is None else dataset.times
        design = Design.of(
            features.take(kept),
            numbered(dataset.y[kept], attribute[kept] + 1),
            dataset.groups[kept],
            None if times is None else times[kept],
            rng,
        )
        weights, classes = np.bincount(position, dataset.weights), len(dataset.class_names or [])
        return cls(
            design, votes[kept], attribute[kept], weights / weights.mean(), classes
        ), position

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def shares(self) -> np.ndarray:
        """Classes × rows: each class's share of a row's labels."""
        return vote_shares(self.votes, self.classes)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.shares.argmax(axis=0)

    @cached_property
    def sample(self) -> tuple[Self, np.ndarray]:
        """At most about `MOST_ROWS`, weighted to stand for all, and their positions."""
        cells = numbered(self.labels, self.attribute + 1)
        counts = np.bincount(cells)
        small = MOST_ROWS / (4 * len(counts) * counts)  # Small cells stay whole.
        chance = np.maximum(MOST_ROWS / len(self), small).clip(max=1)[cells]
        kept = np.flatnonzero(np.random.default_rng(0).random(len(self)) < chance)
        weights = (self.weights / chance)[kept]
        design = self.design if len(kept) == len(self) else self.design.take(kept)
        parts: dict[str, Any] = {"votes": self.votes[kept], "attribute": self.attribute[kept]}
        weights = self.worth * weights / weights.mean()
        return replace(self, design=design, weights=weights, **parts), kept


def vote_shares(votes: np.ndarray, classes: int) -> np.ndarray:
    counts = np.zeros((classes + 1, len(votes)), "f4")  # The last line takes the gaps.
    for column in votes.T:
        counts[column, np.arange(len(votes))] += 1
    return counts[:-1] / counts[:-1].sum(axis=0)


def _distinct(X: Any, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row of each set of copies, and each row's position among those."""
    keys = np.vstack([known, place := _projection(X)])
    order = np.lexsort(keys)
    first = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
    if not _are_copies(place[order][first], np.diff(np.flatnonzero(np.append(first, True)))):
        first[:] = True
    return order[first], (first.cumsum() - 1)[order.argsort()]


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
    enough = len(places) >= FEWEST_TO_JUDGE or counts.sum() < FEWEST_TO_JUDGE
    return enough and (labellings[repeated] > 1).sum() <= 0.1 * repeated.sum()
