"""Grade two models with `endebias.evaluate`, from the checks that it picks."""

from typing import Any

import numpy as np

from endebias.metrics.evaluate import evaluate
from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._graded import two_models


def fit(seen: Seen, reviewer: Reviewer, training_attribute: np.ndarray | None = None) -> Answer:
    model, rival = two_models(seen)
    rows = seen.labels, model, training_attribute
    given: dict[str, Any] = {"against": rival, "task": "classification", "random_state": seen.seed}
    sample = evaluate(*rows, **given).to_check(reviewer.budget)
    result = evaluate(*rows, decisions=sample.assign(checked=reviewer(sample.row)), **given)
    overall = result.table.iloc[0]
    return {
        "held_out": model,
        "rival": rival,
        "true_accuracy": np.array([np.nan, overall.low, overall.high]),
        "true_gain": np.array([np.nan, overall.difference_low, overall.difference_high]),
        "true_worst_group": np.array(result.worst_group),
    }
