"""Drop the rows that cleanlab flags (Northcutt et al. 2021), then balance the classes."""

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced, unweighted


def flagged(labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    return find_label_issues(labels, held_out, n_jobs=1)


def suspicion(seen: Seen) -> np.ndarray:
    """Over 1 for the flagged rows, which its list puts first. Its score orders each part."""
    held_out = unweighted(seen, seen.labels).held_out()
    return 2 * flagged(seen.labels, held_out) + 1 - get_label_quality_scores(seen.labels, held_out)


def fit(seen: Seen) -> Answer:
    suspected = suspicion(seen)
    return {"test": balanced(seen, seen.labels, rows=suspected <= 1), "suspicion": suspected}
