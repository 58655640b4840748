import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.held_out import held_out_scores, write_held_out
from tests.metrics.cases import case


def test_estimates_are_scikit_learns_on_the_rows_that_count():
    c, rng = case(900, classes=3), np.random.default_rng(0)
    weights, units = rng.integers(4, size=900), rng.integers(-1, 200, 900)
    checked = np.where(np.arange(900) < 300, c.truth, -1)
    labels = {"as given": c.y, "checked": checked, "none": 0 * c.y - 1}
    found = held_out_scores(labels, {"ours": c.model}, weights=weights, units=units)
    assert found.index.unique("labels").tolist() == ["as given", "checked"]
    rows = (checked >= 0) & (units >= 0)
    given = {"y_true": c.truth[rows], "y_pred": c.model[rows], "sample_weight": weights[rows]}
    worst = metrics.recall_score(**given, average=None).min()
    expected = [metrics.accuracy_score(**given), metrics.balanced_accuracy_score(**given), worst]
    assert found.estimate["checked", "ours"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 150, 200])
@pytest.mark.parametrize("copies", [1, 7])
def test_an_interval_is_wilsons_for_four_folds_however_often_each_row_is_copied(hits, copies):
    units = np.arange(200).repeat(copies)
    found = held_out_scores({"y": 0 * units}, {"ours": 1 * (units >= hits)}, units=units)
    expected = stats.binomtest(hits * 4 // 5, 160).proportion_ci(method="wilson")
    assert found.iloc[0].tolist() == pytest.approx([hits / 200, *expected])


def test_intervals_of_skewed_losses_hold_for_people_with_many_rows():
    rng, units, held = np.random.default_rng(0), np.arange(60).repeat(10), []
    for _ in range(100):
        y = rng.normal(size=60)[units] + rng.normal(size=600)
        found = held_out_scores({"y": y}, {"zero": 0 * y}, quantity=True, units=units)
        held.append(found.low["y", "zero", "mse"] < 2 < found.high["y", "zero", "mse"])
    assert np.mean(held) > 0.88


def test_the_file_holds_the_frames_scores(tmp_path):
    c, units = case(400), np.arange(400) // 4 - 1
    data = EvalSet(c.y, ["no", "yes"], None, [Predictions(c.model)], units=units)
    write_held_out(tmp_path / "scores.json", data)
    written = json.loads((tmp_path / "scores.json").read_text())
    frame = held_out_scores({"y": c.y}, {"ours": c.model}, units=units).loc["y", "ours"]
    assert written["all"]["count"] == 396
    assert written["all"]["low"] == pytest.approx(frame.low.accuracy)
    assert written["worst_group"] == pytest.approx(frame.loc["worst_group"].to_dict())
