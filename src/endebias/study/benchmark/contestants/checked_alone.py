"""Learn from the checked rows alone, with their cells balanced."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(
    seen: Seen, checked_labels: np.ndarray, training_attribute: np.ndarray | None = None
) -> Answer:
    return {"test": balanced(seen, checked_labels, training_attribute, checked_labels >= 0)}
