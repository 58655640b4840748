"""The plain model with its classes balanced, on the true labels."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(seen: Seen, true_labels: np.ndarray) -> Answer:
    return {"test": balanced(seen, true_labels)}
