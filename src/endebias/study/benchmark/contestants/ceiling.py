"""Balance the cells, on the true labels. It can be passed: other ways lift the worst cell more."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(
    seen: Seen, true_labels: np.ndarray, training_attribute: np.ndarray | None = None
) -> Answer:
    return {"test": balanced(seen, true_labels, training_attribute)}
