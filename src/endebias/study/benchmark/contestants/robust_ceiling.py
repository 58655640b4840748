"""Our method on the true labels: what its own features allow."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer, named


def fit(seen: Seen, true_labels: np.ndarray) -> Answer:
    return {"test": answer(seen, named(seen, true_labels))["test"]}
