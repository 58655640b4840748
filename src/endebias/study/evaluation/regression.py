"""Test scores of a regression."""

from collections.abc import Collection

import numpy as np
from scipy import stats

from endebias.core.data import Truth
from endebias.metrics.scores import group_means


def errors(
    predictions: np.ndarray, test: Truth, names: list[str], too_small: Collection[int] = ()
) -> dict[str, object]:
    squared = (predictions - test.target) ** 2
    groups, counts = np.unique(test.group, return_counts=True)
    by_group = group_means(squared, test.group)
    worst = np.where(np.isin(groups, list(too_small)), -1, by_group).argmax()
    return {
        "mse": squared.mean(),
        "worst_group_mse": by_group[worst],
        "worst_group": names[groups[worst]],
        "worst_group_size": counts[worst],
        "concordance": concordance(predictions, test.target),
    }


def concordance(predictions: np.ndarray, target: np.ndarray) -> float:
    """The share of pairs with different targets that are in the right order; a tie counts half."""
    pairs = len(target) * (len(target) - 1) / 2

    def untied(values: np.ndarray) -> float:
        counts = np.unique(values, return_counts=True)[1]
        return pairs - (counts * (counts - 1) / 2).sum()

    if not untied(predictions):
        return 0.5
    # Somers' D from Kendall's τ-b, which scipy computes in n log n.
    tau = stats.kendalltau(predictions, target).statistic
    return float(1 + tau * np.sqrt(untied(predictions) / untied(target))) / 2
