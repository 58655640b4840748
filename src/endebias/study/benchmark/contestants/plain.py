"""The plain model with no weights. Its audit is the held-out chance of each row's label."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import unweighted


def fit(seen: Seen) -> Answer:
    plain = unweighted(seen, seen.labels)
    chance, test = plain.held_out()[np.arange(len(seen.labels)), seen.labels], plain.predicted()
    return {"test": test, "suspicion": 1 - chance}
