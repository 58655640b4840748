import numpy as np
import pandas as pd
import pytest
from scipy import stats

from endebias.datasets._types import crossed
from endebias.metrics.intervals import paired_interval
from endebias.study.evaluation import selection
from endebias.study.evaluation.classification import accuracies, composition, pool_folds
from endebias.study.evaluation.regression import concordance, errors
from endebias.study.reporting.leaderboard import bootstrap_interval

TRAIN = crossed([0] * 7 + [1] * 3, [0] * 6 + [1, 0, 1, 1])


def test_the_average_weighs_groups_by_their_training_shares():
    test = crossed([0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 0, 0, 1, 1])
    scores = accuracies(np.array([0, 0, 0, 1, 0, 0, 1, 1]), test, TRAIN)
    assert scores["worst_group_accuracy"] == scores["group2_accuracy"] == 0
    assert scores["accuracy"] == pytest.approx(0.6 + 0.1 * 0.5 + 0.2)
    assert scores["unweighted_accuracy"] == 5 / 8


def test_a_flipped_minority_row_counts_as_flipped():
    observed, chosen = TRAIN.target.copy(), np.isin(np.arange(10), [0, 1, 6, 7])
    observed[7] = 0
    expected = {"set_size": 4, "set_flipped": 0.25, "set_minority": 0.25, "set_majority": 0.5}
    assert composition(chosen, TRAIN, observed) == expected


@pytest.mark.parametrize("seed", range(3))
def test_concordance_counts_pairs_with_ties(seed):
    target, error = np.random.default_rng(seed).integers(5, size=(2, 60))
    predictions = target + error
    gaps = (predictions[:, None] - predictions)[target[:, None] > target]
    assert concordance(predictions, target) == pytest.approx((np.sign(gaps).mean() + 1) / 2)


def test_the_worst_group_comes_with_its_size():
    scores = errors(np.array([0.0, 0, 1, 3]), crossed([0, 0, 0, 1], [0, 0, 0, 1]), list("abcd"))
    found = [scores[key] for key in ("mse", "worst_group_mse", "worst_group", "worst_group_size")]
    assert found == [1.25, 4, "d", 1]


def test_the_paired_interval_is_scipys():
    first, second = np.random.default_rng(0).normal(size=(2, 5))
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert paired_interval(first - second) == pytest.approx(tuple(expected))


def test_equal_repeats_leave_the_binomial_interval():
    groups = {"group0_accuracy": 0.7, "group0_count": 600, "group1_accuracy": 1, "group1_count": 9}
    found = bootstrap_interval(pd.DataFrame([groups] * 5), np.random.default_rng(0))
    assert found == pytest.approx(tuple(stats.binomtest(420, 600).proportion_ci()), abs=0.005)


def test_the_rules_can_choose_differently():
    truth = crossed([0] * 20 + [1] * 20, [0] * 15 + [1] * 5 + [0] * 5 + [1] * 15)
    even = truth.target ^ np.isin(np.arange(40) % 5, [0, 1])
    trials = np.array([[truth.attribute], [even]])
    assert selection.best(selection.true_groups(truth).scores(trials)) == (1, 0)
    assert selection.best(selection.worst_class(truth.target).scores(trials)) == (0, 0)
    inferred = selection.inferred_groups(truth.target, truth.attribute)
    assert selection.best(inferred.scores(trials)) == (1, 0)


def test_a_tiny_inferred_group_cannot_decide():
    rule = selection.inferred_groups(np.zeros(10, int), np.arange(10) == 0)
    assert rule.scores(np.arange(10) == 0) == 0.9


def test_folds_are_scored_on_the_group_that_is_worst_over_all():
    groups = {"group0_accuracy": [0.5, 0.9], "group1_accuracy": [0.9, 0.6], "group2_accuracy": 0.1}
    counts = {"group0_count": 50, "group1_count": 5000}
    runs = pool_folds(pd.DataFrame(groups | counts | {"selection": "groups"}), too_small=[2])
    assert runs.worst_group_accuracy.tolist() == [0.5, 0.9]
    runs = runs.drop(columns=["group1_accuracy", "group1_count", "group2_accuracy"])
    half = 1.96 * np.sqrt(0.7 * 0.3 / 100)
    found = bootstrap_interval(runs, np.random.default_rng(0), pooled=True)
    assert found == pytest.approx((0.7 - half, 0.7 + half), abs=0.015)
