"""Correct the checked rows' labels, then balance the cells."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(
    seen: Seen, checked_labels: np.ndarray, training_attribute: np.ndarray | None = None
) -> Answer:
    labels = np.where(checked_labels >= 0, checked_labels, seen.labels)
    return {"test": balanced(seen, labels, training_attribute)}
