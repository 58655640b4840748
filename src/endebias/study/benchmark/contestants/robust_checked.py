"""Our method, given checked rows, and the attribute where there is one."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer


def fit(
    seen: Seen, checked_labels: np.ndarray, training_attribute: np.ndarray | None = None
) -> Answer:
    verified = np.where(checked_labels < 0, np.nan, checked_labels)
    return answer(seen, seen.labels, sensitive_features=training_attribute, verified=verified)
