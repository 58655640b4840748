import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from endebias.study.benchmark import trained
from endebias.study.benchmark.contest import Cache, Contestant, compete
from endebias.study.benchmark.draws import Draw, Sample
from endebias.study.benchmark.worlds import world
from endebias.study.common import plugins

EASY = {
    "rows": 300, "classes": 2, "imbalance": 1, "separation": 4, "inputs": "table", "twist": 0,
    "attribute": "minority", "rare_share": 0.3, "flips": "symmetric", "rate": 0.1,
    "rows_a_person": 1,
}  # fmt: skip
REGRESSORS = {"least_squares", "huber", "huber_trees", "cleanlab_regression"}
GRADERS = {"evaluate", "random_sample", "ppi"}
OTHERS = {*REGRESSORS, *GRADERS, "tfidf", "robust_audit"}


@pytest.fixture(scope="module")
def draw():
    plain = world(0, **EASY)
    slips = np.random.default_rng(0).random((300, 3)) < 0.2
    annotations = pd.DataFrame(plain.train.truth[:, None] ^ slips, dtype=float)
    return replace(plain, annotations=annotations, names=np.array(["no", "yes"], object))


@pytest.mark.parametrize("name", sorted({*plugins.names("study.benchmark.contestants")} - OTHERS))
def test_a_classifier_learns(name, draw):
    (line,) = compete(draw, [name])
    assert 0.8 < line["balanced"] < norm.cdf(2) + 0.01


@pytest.mark.parametrize("name", [*sorted(REGRESSORS), "lightgbm", "skrub", "robust_checked"])
def test_a_regressor_learns(name):
    rng = np.random.default_rng(0)

    def sample(rows):
        X = pd.DataFrame({"x": rng.uniform(0, 10, rows)})
        y = X.x.to_numpy() + rng.normal(size=rows)
        return Sample(X, y, y, np.zeros(rows, int))

    (line,) = compete(Draw(sample(300), sample(2000), np.empty(0), 0, {}, (30,)), [name])
    assert 0.95 < line["rmse"] < 1.2


@pytest.mark.parametrize("name", sorted(GRADERS))
def test_with_every_second_row_checked_a_grade_is_narrow_and_true(name, draw):
    (line,) = compete(replace(draw, checks=(150,)), [name])
    assert line["true_accuracy_held"] and line["true_gain_held"]
    assert line["true_accuracy_width"] < 0.12


def test_the_audit_is_scored_by_its_ranking(draw):
    (line,) = compete(draw, ["robust_audit"])
    assert line["average_precision"] > 0.8


def test_words_are_read_from_the_raw_texts():
    y = np.arange(60) % 2
    texts = pd.DataFrame({"text": np.where(y, "a good film", "a bad film")})
    sample = Sample(np.zeros((60, 3)), y, y, 0 * y, columns=texts)
    (line,) = compete(Draw(sample, sample, np.arange(2), 0, {"flips": "none"}), ["tfidf"])
    assert line["auc"] == 1


def test_the_manuals_contestant_enters(draw):
    manual = (Path(__file__).parents[2] / "docs/extending.md").read_text()
    exec(re.search(r"contestants/forest.py`:\s+```python(.*?)```", manual, re.S)[1], file := {})
    (line,) = compete(draw, [Contestant("forest", file["fit"], [])])
    assert line["balanced"] > 0.8


def test_a_method_of_the_papers_enters_with_its_privileges(draw):
    method = plugins.load("methods", "group_balanced")
    entered = trained.contestant(method, [method.Settings(lr=lr, epochs=5) for lr in (1e-9, 0.1)])
    (line,) = compete(draw, [entered])
    assert (line["method"], line["privileges"]) == ("methods.group_balanced", "training_attribute")
    assert line["balanced"] > 0.8


def guess(seen):
    return {"test": np.full((len(seen.test), 2), 0.5)}


def test_a_contestant_gets_only_what_it_names_and_sits_out_without_it(draw):
    def optional(seen, checked_labels=None):
        return guess(seen)

    def required(seen, checked_labels):
        checked = checked_labels >= 0
        np.testing.assert_array_equal(checked_labels[checked], draw.train.truth[checked])
        cells = np.bincount((2 * seen.labels + draw.train.attribute)[checked])
        assert cells.tolist() in ([5] * 4, [10] * 4)
        return guess(seen)

    def entered(checks):
        contestants = [Contestant(fit.__name__, fit, []) for fit in (guess, optional, required)]
        lines = compete(replace(draw, checks=checks), contestants)
        return [(line["method"], line["checks"], line["privileges"]) for line in lines]

    assert entered(()) == [("guess", 0, ""), ("optional", 0, "")]
    assert entered((20, 40))[3:] == [("required", n, "checked_labels") for n in (20, 40)]


def test_the_reviewer_holds_a_contestant_to_its_budget(draw):
    def greedy(seen, reviewer):
        for _ in range(2):  # A row counts once.
            np.testing.assert_array_equal(reviewer(np.arange(200)), draw.train.truth[:200])
        reviewer(np.array([200]))

    with pytest.raises(ValueError, match="201 rows were checked, of 200"):
        list(compete(draw, [Contestant("greedy", greedy, [])]))


def test_an_answer_is_recalled_until_the_code_or_what_it_saw_changes(draw, tmp_path):
    fits, code = [], {"alone": "a", "checking": "a"}

    def alone(seen):
        return fits.append("alone") or guess(seen)

    def checking(seen, reviewer):
        return fits.append("checking") or guess(seen)

    def refitted(draw):
        fits.clear()
        entered = [Contestant(fit.__name__, fit, [fit.__name__]) for fit in (alone, checking)]
        assert len(list(compete(draw, entered, Cache(tmp_path, code.get)))) == 2
        return fits

    assert refitted(world(0, **EASY)) == ["alone", "checking"]
    assert refitted(world(0, **EASY)) == []
    assert refitted(draw) == ["alone", "checking"]
    code["alone"] = "b"
    assert refitted(draw) == ["alone"]
    assert refitted(replace(draw, checks=(50,))) == ["checking"]


def test_a_peer_takes_boosting_where_a_line_cannot_learn():
    draw = world(0, **EASY | {"rows": 1000, "rate": 0.0})
    for sample in (draw.train, draw.test):
        sample.X.iloc[:, :] = np.random.default_rng(0).random(sample.X.shape, dtype=np.float32)
        sample.X["x0"] = np.where(sample.truth, 0.0, np.sign(sample.X.x0 - 0.5))
    (line,) = compete(draw, ["class_balanced"])
    assert line["balanced"] > 0.99


def test_each_claim_is_held_to_its_own_labels(draw):
    def oracle(seen):
        claims = dict.fromkeys(["claimed_accuracy", "true_accuracy"], (1, 0.98, 1))
        claims |= {"claimed_balanced": (0.9, 0.88, 0.92), "noise": (0.3, 0.2, 0.4)}
        return {"test": np.eye(2)[draw.test.truth]} | claims

    (line,) = compete(draw, [Contestant("oracle", oracle, [])])
    assert line["worst_group"] == 1
    held = {key.removesuffix("_held") for key in line if key.endswith("_held") and line[key]}
    assert held == {"true_accuracy", "claimed_balanced"}


def test_an_answer_may_leave_out_the_classes_that_no_label_names():
    truth = np.arange(90) % 3
    sample = Sample(np.eye(3)[truth], np.where(truth == 1, 0, truth), truth, 0 * truth)

    def two_columns(seen):
        return {"test": seen.test[:, [0, 2]]}

    draw = Draw(sample, sample, np.arange(3), 0, {"flips": "region"})
    (line,) = compete(draw, [Contestant("two", two_columns, [])])
    assert (line["balanced"], line["worst_group"]) == pytest.approx((2 / 3, 0))
