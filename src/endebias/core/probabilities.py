"""How good probabilities (rows, classes) are, beyond their best class."""

import numpy as np
from scipy.stats import rankdata

BINS = 10


def auc(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The area under the ROC curve, averaged over the classes that occur, each against the rest."""
    areas = []
    for label in np.unique(labels):
        inside = labels == label
        size, others = inside.sum(), (~inside).sum()
        ranks = rankdata(probabilities[:, label])[inside]
        areas.append((ranks.mean() - (size + 1) / 2) / others if others else np.nan)
    return float(np.mean(areas))


def calibration_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(labels))
