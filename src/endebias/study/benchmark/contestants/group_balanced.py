"""The plain model with equal mass on every cell of label and attribute."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(seen: Seen, training_attribute: np.ndarray) -> Answer:
    return {"test": balanced(seen, seen.labels, training_attribute)}
