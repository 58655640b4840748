"""Splits that we draw ourselves, and the five standard folds of a regression."""

import numpy as np

from endebias.core.data import TEST, TRAIN, VALIDATION

FOLDS = 5


def fold_splits(part: np.ndarray) -> np.ndarray:
    """Splits (folds, rows) from each row's part, 0 to 5. Part 5 is the test set of every fold."""
    validates = part == np.arange(FOLDS)[:, None]
    return np.where(part == FOLDS, TEST, np.where(validates, VALIDATION, TRAIN))


def dealt(groups: np.ndarray) -> np.ndarray:
    """Each row's turn, when every group is shuffled and dealt out like cards."""
    return np.lexsort((np.random.default_rng(0).permutation(len(groups)), groups)).argsort()
