"""Grade two models on a random sample of checked rows, by Wilson's and Student's intervals."""

import numpy as np
from scipy import stats

from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.contestants._graded import two_models


def fit(seen: Seen, reviewer: Reviewer) -> Answer:
    model, rival = two_models(seen)
    rows = np.random.default_rng(seen.seed).permutation(len(model))[: reviewer.budget]
    ours, theirs = (1.0 * (guesses[rows] == reviewer(rows)) for guesses in (model, rival))
    share, gain = stats.binomtest(int(ours.sum()), len(rows)), stats.ttest_rel(ours, theirs)
    return {
        "held_out": model,
        "rival": rival,
        "true_accuracy": np.array([ours.mean(), *share.proportion_ci(method="wilson")]),
        "true_gain": np.array([np.mean(ours - theirs), *gain.confidence_interval()]),
    }
