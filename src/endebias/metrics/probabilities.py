"""How good probabilities (rows, classes) are, beyond their best class.

With `weights`, the rows are a sample, and each stands for that many.
"""

import numpy as np

BINS = 10


def auc(probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The area under the ROC curve, averaged over the classes that occur, each against the rest."""
    weights, areas = np.ones(len(labels)) if weights is None else weights, []
    for label in np.unique(labels):
        ranks = np.unique(probabilities[:, label], return_inverse=True)[1]
        inside, others = (
            np.bincount(ranks, weights * m) for m in (labels == label, labels != label)
        )
        pairs = inside.sum() * others.sum()
        areas.append(inside @ (others.cumsum() - others / 2) / pairs if pairs else np.nan)
    return float(np.mean(areas))


def calibration_error(
    probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    weights = np.ones(len(labels)) if weights is None else weights
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    bins, gaps = np.minimum(confidence * BINS, BINS - 1).astype(int), right - confidence
    by_chance = np.bincount(bins, weights * (weights - 1) * gaps**2)  # the sampling's variance
    squares = np.bincount(bins, weights * gaps) ** 2 - by_chance
    return float(np.sqrt(squares.clip(0)).sum() / weights.sum())


def log_loss(
    probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """A probability of 0 counts as the smallest step of a double, as in scikit-learn."""
    chances = probabilities[np.arange(len(labels)), labels].astype(float)
    return float(np.average(-np.log(chances.clip(np.finfo(float).eps)), weights=weights))
