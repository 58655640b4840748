"""Drop the rows that cleanlab flags (Northcutt et al. 2021), then balance the classes."""

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced, unweighted


def flagged(labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    return find_label_issues(labels, held_out, n_jobs=1)


def fit(seen: Seen) -> Answer:
    """Its audit lists the flagged rows first, and ranks by its score within each part."""
    held_out = unweighted(seen, seen.labels).held_out()
    issues = flagged(seen.labels, held_out)
    return {
        "test": balanced(seen, seen.labels, rows=~issues),
        "suspicion": (issues + 1 - get_label_quality_scores(seen.labels, held_out)) / 2,
        "flagged": issues,
    }
