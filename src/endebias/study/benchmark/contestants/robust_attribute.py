"""Our method, given the attribute."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer, named


def fit(seen: Seen, training_attribute: np.ndarray) -> Answer:
    return answer(seen, named(seen, seen.labels), sensitive_features=training_attribute)
