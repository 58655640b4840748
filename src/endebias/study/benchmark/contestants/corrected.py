"""Correct the labels of rows that were checked at random, then balance the cells."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import corrected


def fit(
    seen: Seen, checked_labels: np.ndarray, training_attribute: np.ndarray | None = None
) -> Answer:
    rows = np.flatnonzero(checked_labels >= 0)
    return {"test": corrected(seen, rows, checked_labels[rows], training_attribute)}
