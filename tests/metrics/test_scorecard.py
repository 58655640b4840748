import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from endebias import EndebiasError, evaluate
from endebias.metrics.intervals import Interval
from endebias.metrics.probabilities import auc, calibration_error
from tests.metrics.cases import case


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_are_scikit_learns(classes):
    c = case(400, classes)
    y = np.array([2, 10, 33, 100])[c.y]  # As text, these sort in another order.
    p = softmax(np.eye(classes)[c.model] + np.random.default_rng(0).normal(size=(400, classes)), 1)
    answers = np.unique(y)[p.argmax(axis=1)]
    table = evaluate(y, p, c.group).table.set_index(["group", "label"])
    for group, rows in (("(all)", c.group >= 0), ("1", c.group == 1)):
        expected = metrics.precision_recall_fscore_support(y[rows], answers[rows], average="macro")
        line = table.loc[group, "(all)"]
        assert (line.precision, line.recall) == pytest.approx(expected[:2])
        assert line.log_loss == pytest.approx(metrics.log_loss(y[rows], p[rows]))
    precision = metrics.precision_score(y[rows], answers[rows], average=None)
    assert table.precision["1"].drop("(all)").tolist() == pytest.approx(precision)


def test_weighted_scores_of_probabilities():
    rng = np.random.default_rng(0)
    chance, weights = rng.random(300).round(1), rng.uniform(1, 9, 300)
    p, y = np.c_[1 - chance, chance], (rng.random(300) < chance).astype(int)
    assert auc(p, y, weights) == pytest.approx(
        metrics.roc_auc_score(y, chance, sample_weight=weights)
    )
    assert calibration_error(p, y, np.full(300, 20)) < 0.7 * calibration_error(p, y)


def test_the_gap_between_two_groups_has_newcombes_interval():
    """His first example (Statistics in Medicine, 1998): 56 of 70 against 48 of 80."""
    right = np.repeat([1, 0, 1, 0], [56, 14, 48, 32])
    gap = evaluate(np.ones(150, int), right, np.repeat([0, 1], [70, 80])).gaps["(all)"]
    assert (gap.estimate, gap.high) == pytest.approx((0.2, 0.3339), abs=1e-4)
    assert 0 < gap.low < 0.0524  # Either group might have been the better.


def test_among_equal_groups_the_worst_is_covered_and_no_gap_is_claimed():
    hits = np.random.default_rng(0).binomial(100, 0.8, (300, 12))
    each = [Interval.wilson(row, np.full(12, 100)) for row in hits]
    assert np.mean([cells.high.min() >= 0.8 for cells in each]) < 0.8
    assert np.mean([cells.least().low <= 0.8 <= cells.least().high for cells in each]) > 0.93
    assert np.mean([cells.gap().low == 0 for cells in each]) > 0.93


def test_a_gap_needs_two_groups_with_rows_enough():
    gap = evaluate(np.ones(60, int), 1 * (np.arange(60) < 50), np.arange(60) < 50)
    assert gap.as_json()["gap_intervals"]["1"] == {"estimate": 0, "low": None, "high": None}


def test_a_difference_is_paired():
    c = case()
    rival = np.where(np.arange(1500) < 200, c.rival, c.model)
    line = evaluate(c.truth, c.model, against=rival).table.iloc[0]
    paired = stats.ttest_rel(1.0 * (c.model == c.truth), 1.0 * (rival == c.truth))
    bounds = (line.difference_low, line.difference_high)
    assert bounds == pytest.approx(paired.confidence_interval(), abs=0.002)


def test_quantities_are_compared_by_squared_error():
    rng = np.random.default_rng(0)
    y = rng.normal(size=300)
    ours, theirs = y + rng.normal(size=300), y + rng.normal(0, 1.4, 300)
    result = evaluate(y, ours, np.arange(300) % 2, against=theirs)
    paired, line = stats.ttest_rel((ours - y) ** 2, (theirs - y) ** 2), result.table.iloc[0]
    bounds = (line.difference_low, line.difference_high)
    assert bounds == pytest.approx(paired.confidence_interval(), abs=0.05)
    assert result.verdict.outcome == "better"
    assert evaluate(y, theirs, against=ours).verdict.outcome == "worse"


def test_a_rival_that_only_cuts_elsewhere_is_equal_at_one_operating_point(caplog):
    c, rng = case(), np.random.default_rng(0)
    score = c.truth + rng.normal(size=1500)
    ours, theirs = (softmax(np.c_[0 * score, score - cut], axis=1) for cut in (0.5, 3))
    assert evaluate(c.truth, ours, against=theirs).verdict.outcome == "trade"
    assert "differ in where they cut" in caplog.text
    result = evaluate(c.truth, ours, against=theirs, flag_share=0.1)
    assert not result.table.difference.any()
    assert result.table.precision[2] == pytest.approx(c.truth[np.argsort(-score)[:150]].mean())


def test_a_cost_ratio_flags_where_that_is_cheaper_and_judges_by_cost():
    rng = np.random.default_rng(0)
    chance = rng.beta(1, 4, 3000)
    y, rival = rng.random(3000) < chance, chance > 0.5
    found = evaluate(y, np.c_[1 - chance, chance], against=rival, cost_ratio=4).as_json()
    ours, theirs = (np.mean(4 * (y & ~flags) + (flags & ~y)) for flags in (chance > 0.2, rival))
    assert found["operating_point"]["cost"] == pytest.approx(ours)
    assert found["difference"]["cost"]["estimate"] == pytest.approx(ours - theirs)
    assert found["difference"]["accuracy"]["high"] < 0
    assert "in cost by" in found["verdict"]["sentence"].split("but worse")[0]


def test_ties_at_the_cut_do_not_go_by_the_rows_order(caplog):
    table = evaluate(np.arange(400) < 100, np.full((400, 2), 0.5), flag_share=0.25).table
    assert table.precision[2] == pytest.approx(0.25, abs=0.1)
    assert "400 rows tie at the cut" in caplog.text


def test_a_class_that_the_model_never_saw_counts_as_its_mistake(caplog):
    p = pd.DataFrame({"a": [0.9, 0.2, 0.6], "b": [0.1, 0.8, 0.4]})
    assert evaluate(["a", "b", "c"], p).table.accuracy.tolist() == pytest.approx([2 / 3, 1, 1, 0])
    assert "does not know the class 'c'" in caplog.text


def test_series_are_matched_by_index():
    c, index = case(100), pd.Index(range(100, 200))
    y, answers = pd.Series(c.y, index), pd.Series(c.model, index)[::-1]
    assert evaluate(y, answers).table.accuracy[0] == (c.y == c.model).mean()


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        ([0, 1, 0], {}, "nor is any other prediction"),
        (["a", "b"], {}, "each of 3 rows"),
        (["a", None, "b"], {}, "is missing"),
        (np.eye(3), {}, "Name the columns"),
        (np.ones((3, 2)), {}, "do not add up to 1"),
        (["a", "b", "a"], {"flag": "a", "flag_share": 0.5}, "needs a p_<class>"),
        (np.eye(2)[[0, 1, 0]], {"flag_share": 0.5}, "which class to flag"),
        (np.eye(2)[[0, 1, 0]], {"flag": "a", "flag_share": 10}, "between 0 and 1"),
        (np.eye(2)[[0, 1, 0]], {"flag": "a", "cost_ratio": np.nan}, "above 0"),
        (np.eye(2)[[0, 1, 0]], {"flag": "a"}, "a share to flag or a cost ratio"),
        (["a", "b", "a"], {"decisions": pd.DataFrame({"row": [3], "checked": "a"})}, "no position"),
    ],
)
def test_bad_arguments(predictions, options, message):
    with pytest.raises(EndebiasError, match=message):
        evaluate(["a", "b", "b"], predictions, **options)
