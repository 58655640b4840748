"""Grade two models on a random sample by PPI++, with the given labels as its predictions."""

import numpy as np
from ppi_py import ppi_mean_ci

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._graded import two_models


def fit(seen: Seen, reviewer: Reviewer) -> Answer:
    model, rival = two_models(seen)
    rows = np.random.default_rng(seen.seed).permutation(len(model))[: reviewer.budget]
    true, given = (
        np.array([model[rows], rival[rows]]) == reviewer(rows),
        [model, rival] == seen.labels,
    )

    def interval(weights: list[float]) -> np.ndarray:
        checked, labelled = np.dot(weights, true), np.dot(weights, given)
        ends = np.ravel(ppi_mean_ci(checked, labelled[rows], np.delete(labelled, rows), alpha=0.05))
        return np.array([ends.mean(), *ends])

    return {
        "held_out": model,
        "rival": rival,
        "true_accuracy": interval([1.0, 0.0]),
        "true_gain": interval([1.0, -1.0]),
    }
