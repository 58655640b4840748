"""Scores of predictions shaped (..., rows), group by group."""

from collections.abc import Collection

import numpy as np

FEWEST_ROWS = 25  # in a group that may be called the worst


def answers(scores: np.ndarray) -> np.ndarray:
    """From scores (..., rows, outputs), each row's class, or its value if there is one output."""
    return scores[..., 0] if scores.shape[-1] == 1 else scores.argmax(axis=-1)


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Means as (..., groups), over the groups that occur, in their sorted order."""
    return np.stack([values[..., groups == g].mean(axis=-1) for g in np.unique(groups)], axis=-1)


def large_enough(counts: np.ndarray) -> np.ndarray:
    """Which groups have rows enough to score. If none has, all do, as one must be the worst."""
    return (counts >= FEWEST_ROWS) | (counts < FEWEST_ROWS).all()


def small_groups(counts: np.ndarray) -> dict[int, int]:
    """The sizes of the groups too small to score."""
    return {int(group): int(counts[group]) for group in np.flatnonzero(~large_enough(counts))}


def worst_group_accuracy(
    predictions: np.ndarray, labels: np.ndarray, groups: np.ndarray, left_out: Collection[int] = ()
) -> np.ndarray:
    counted = ~np.isin(np.unique(groups), list(left_out))
    return group_means(predictions == labels, groups)[..., counted].min(axis=-1)


def mean_squared_error(predictions: np.ndarray, target: np.ndarray) -> np.ndarray:
    return ((predictions - target.astype(np.float64)) ** 2).mean(axis=-1)
