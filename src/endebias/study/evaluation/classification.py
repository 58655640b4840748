"""Test scores of a classifier, and what an oversampled set consists of."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from endebias.core.data import Truth
from endebias.metrics.scores import group_means, worst_group_accuracy

ACCURACIES = ("worst_group_accuracy", "accuracy", "unweighted_accuracy")


def accuracies(
    predictions: np.ndarray, test: Truth, train: Truth, too_small: Collection[int] = ()
) -> dict[str, float]:
    """`accuracy` weights the groups by their training shares, as is the custom on Waterbirds."""
    right = predictions == test.target
    groups, counts = np.unique(test.group, return_counts=True)
    by_group = group_means(right, test.group)
    shares = np.bincount(train.group, minlength=groups.max() + 1)[groups]
    worst = worst_group_accuracy(predictions, test.target, test.group, too_small)
    scores = {
        "worst_group_accuracy": float(worst),
        "accuracy": np.average(by_group, weights=shares),
        "unweighted_accuracy": right.mean(),
    }
    for group, accuracy, count in zip(groups, by_group, counts, strict=True):
        scores |= {f"group{group}_accuracy": accuracy, f"group{group}_count": count}
    return scores


def pool_folds(runs: pd.DataFrame, too_small: Collection[int] = ()) -> pd.DataFrame:
    """Score every fold on the group that is worst over all of them.

    A fold has few rows of a rare group, so the mean of each fold's own worst would be too low.
    """
    runs, left_out = runs.copy(), [f"group{group}_accuracy" for group in too_small]
    for _, folds in runs.groupby("selection"):
        by_group = folds.filter(regex=r"^group\d+_accuracy").drop(columns=left_out, errors="ignore")
        if by_group.notna().any(axis=None):  # Folds with empty SCF sets have no scores.
            runs.loc[folds.index, "worst_group_accuracy"] = by_group[by_group.mean().idxmin()]
    return runs


def is_minority(truth: Truth) -> np.ndarray:
    """Rows outside the largest group of their class."""
    minority = np.zeros(len(truth.target), bool)
    for label in np.unique(truth.target):
        rows = truth.target == label
        minority[rows] = truth.group[rows] != np.bincount(truth.group[rows]).argmax()
    return minority


def composition(chosen: np.ndarray, train: Truth, observed: np.ndarray) -> dict[str, float]:
    """The set's shares of flipped rows, and of rightly labelled minority and majority rows."""
    flipped, minority = (observed != train.target)[chosen], is_minority(train)[chosen]
    kinds = {"flipped": flipped, "minority": minority & ~flipped, "majority": ~minority & ~flipped}
    size = int(chosen.sum())
    return {"set_size": size} | {f"set_{k}": rows.sum() / max(size, 1) for k, rows in kinds.items()}
