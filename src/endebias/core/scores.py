"""Scores of predictions shaped (..., rows), group by group."""

import numpy as np


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Means as (..., groups), over the groups that occur, in their sorted order."""
    return np.stack([values[..., groups == g].mean(axis=-1) for g in np.unique(groups)], axis=-1)


def worst_group_accuracy(
    predictions: np.ndarray, labels: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    return group_means(predictions == labels, groups).min(axis=-1)


def mean_squared_error(predictions: np.ndarray, target: np.ndarray) -> np.ndarray:
    return ((predictions - target.astype(np.float64)) ** 2).mean(axis=-1)
