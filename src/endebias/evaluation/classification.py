"""Test scores of a classifier, and what an oversampled set consists of."""

import numpy as np

from endebias.core.data import Truth, is_minority
from endebias.core.scores import group_means


def accuracies(predictions: np.ndarray, test: Truth, train: Truth) -> dict[str, float]:
    """`accuracy` weights the groups by their training shares, as is the custom on Waterbirds."""
    right = predictions == test.target
    groups, counts = np.unique(test.group, return_counts=True)
    by_group = group_means(right, test.group)
    shares = np.bincount(train.group, minlength=groups.max() + 1)[groups]
    scores = {
        "worst_group_accuracy": by_group.min(),
        "accuracy": np.average(by_group, weights=shares),
        "unweighted_accuracy": right.mean(),
    }
    for group, accuracy, count in zip(groups, by_group, counts, strict=True):
        scores |= {f"group{group}_accuracy": accuracy, f"group{group}_count": count}
    return scores


def composition(chosen: np.ndarray, train: Truth, observed: np.ndarray) -> dict[str, float]:
    """The set's shares of flipped rows, and of rightly labelled minority and majority rows."""
    flipped, minority = (observed != train.target)[chosen], is_minority(train)[chosen]
    kinds = {"flipped": flipped, "minority": minority & ~flipped, "majority": ~minority & ~flipped}
    size = int(chosen.sum())
    return {"set_size": size} | {f"set_{k}": rows.sum() / max(size, 1) for k, rows in kinds.items()}
