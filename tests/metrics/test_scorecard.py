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


@pytest.mark.parametrize("sites", [None, np.arange(300) % 3])
def test_a_class_is_never_too_small_to_be_the_worst(sites):
    y = 1 * (np.arange(300) < 20)
    result = evaluate(y, 0 * y, sites, against=np.roll(y, 2))
    assert result.worst_group.estimate == 0
    assert "'1'" in result.verdict.worse_for
    assert result.as_json()["difference"]["worst_group"]["high"] < 0


def test_a_group_counts_though_each_of_its_classes_is_small_and_a_small_cell_does_not():
    y, site = np.arange(1050) % 5, np.repeat(["big", "thin", "tiny"], [1000, 45, 5])
    wrong = (site == "tiny") | (site == "thin") & (np.arange(1050) % 3 > 0)
    worst = evaluate(y, (y + wrong) % 5, site, task="classification").as_json()["worst"]
    assert (worst["group"], worst["label"]) == ("thin", "(all)")
    assert worst["accuracy"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("kind", ["classes", "cost", "quantity"])
def test_copies_of_a_persons_row_settle_nothing(kind):
    c, people = case(30, wrong=0, rival=0.2), np.arange(30).repeat(50)
    noise = np.random.default_rng(0).normal(size=(3, 30)) * (kind == "quantity")
    y, ours, theirs = (np.array([c.y, c.model, c.rival]) + noise)[:, people]
    given = {"against": theirs, "cost_ratio": 2 if kind == "cost" else None}
    assert evaluate(y, ours, **given).verdict.outcome != "too close"
    result = evaluate(y, ours, groups=people, **given)
    assert result.verdict.outcome == "too close"
    once = evaluate(y[::50], ours[::50], **given | {"against": theirs[::50]})
    columns = ["low", "high", "difference_low", "difference_high"]
    np.testing.assert_allclose(result.table[columns], once.table[columns], atol=1e-6)


def test_balanced_probabilities_are_refused_only_for_costs():
    rng = np.random.default_rng(0)
    chance = rng.beta(1, 6, 1000)
    y, real = rng.random(1000) < chance, np.c_[1 - chance, chance]
    balanced = softmax(np.log(real / real.mean(axis=0)), axis=1)
    with pytest.raises(EndebiasError, match="equally common"):
        evaluate(y, real, against=balanced, cost_ratio=4)
    assert not evaluate(y, real, against=balanced, flag_share=0.1).table.difference.any()


def test_frames_are_matched_by_their_ids():
    c = case(100)
    ours = pd.DataFrame({"loan_id": np.arange(100) + 500, "prediction": c.model})
    backwards = ours[::-1].reset_index(drop=True)
    assert not evaluate(c.y, ours, against=backwards).table.difference.any()
    y = pd.Series(c.model, ours.loan_id)
    assert evaluate(y, backwards).table.accuracy[0] == 1
