"""Our method, with the checks that its audit picks, and the attribute where there is one."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._ours import answer, audited, named, verified


def fit(seen: Seen, reviewer: Reviewer, training_attribute: np.ndarray | None = None) -> Answer:
    rows = audited(seen, training_attribute).to_check(reviewer.budget).row.to_numpy()
    known = {"sensitive_features": training_attribute}
    return answer(
        seen, named(seen, seen.labels), verified=verified(seen, rows, reviewer(rows)), **known
    )
