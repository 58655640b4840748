"""Check rows in cleanlab's order and correct them, then balance the cells."""

from functools import lru_cache

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._learners import corrected
from endebias.study.benchmark.contestants.cleanlab import suspicion

suspected = lru_cache(1)(suspicion)  # One ranking serves every budget.


def fit(seen: Seen, reviewer: Reviewer, training_attribute: np.ndarray | None = None) -> Answer:
    rows = np.argsort(-suspected(seen), kind="stable")[: reviewer.budget]
    return {"test": corrected(seen, rows, reviewer(rows), training_attribute)}
