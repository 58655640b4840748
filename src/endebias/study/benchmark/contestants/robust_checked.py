"""Our method, with the checks that its audit picks, and the attribute where there is one."""

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._ours import answer, audited, named


def fit(seen: Seen, reviewer: Reviewer, training_attribute: np.ndarray | None = None) -> Answer:
    picks = audited(seen, training_attribute).to_check(reviewer.budget)
    picks = picks.assign(checked=named(seen, reviewer(picks.row.to_numpy())))
    labels = named(seen, seen.labels)
    return answer(seen, labels, verified=picks, sensitive_features=training_attribute)
