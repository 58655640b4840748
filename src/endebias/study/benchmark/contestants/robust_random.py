"""Our method, with checks that were picked at random."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._ours import answer, named, verified


def fit(seen: Seen, reviewer: Reviewer, training_attribute: np.ndarray | None = None) -> Answer:
    rows = np.random.default_rng(seen.seed).permutation(len(seen.labels))[: reviewer.budget]
    checked = verified(seen, rows, reviewer(rows))
    return answer(
        seen, named(seen, seen.labels), verified=checked, sensitive_features=training_attribute
    )
