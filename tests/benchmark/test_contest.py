from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from endebias.study.benchmark import trained
from endebias.study.benchmark.contest import Cache, Contestant, answers, compete
from endebias.study.benchmark.worlds import world
from endebias.study.common import plugins

EASY = {
    "rows": 300, "classes": 2, "imbalance": 1, "separation": 4, "inputs": "table", "twist": 0,
    "attribute": "minority", "rare_share": 0.3, "flips": "symmetric", "rate": 0.1,
    "rows_a_person": 1,
}  # fmt: skip


@pytest.fixture(scope="module")
def draw():
    plain = world(0, **EASY)
    slips = np.random.default_rng(0).random((300, 3)) < 0.2
    return replace(plain, annotations=pd.DataFrame(plain.train.truth[:, None] ^ slips, dtype=float))


@pytest.mark.parametrize("name", plugins.names("study.benchmark.contestants"))
def test_a_contestant_learns(name, draw):
    lines = list(compete(draw, [name]))
    if name == "released" and not lines:
        pytest.skip("this copy lacks the release's commit")
    assert 0.8 < lines[0]["balanced"] < norm.cdf(2) + 0.01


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
        np.testing.assert_array_equal(checked_labels, draw.checked)
        return guess(seen)

    entered = [Contestant(fit.__name__, fit, []) for fit in (guess, optional, required)]

    def granted(draw):
        return {name: privileges for name, privileges, _ in answers(draw, entered)}

    assert granted(draw) == {
        "guess": [],
        "optional": ["checked_labels"],
        "required": ["checked_labels"],
    }
    assert granted(replace(draw, checked=None)) == {"guess": [], "optional": []}


def test_an_answer_is_recalled_until_the_code_or_what_it_saw_changes(draw, tmp_path):
    fits, code = [], {"one": "a", "other": "a"}
    cache = Cache(tmp_path, code.get)

    def refitted(draw):
        fits.clear()
        entered = [
            Contestant(name, lambda seen, name=name: fits.append(name) or guess(seen), [name])
            for name in code
        ]
        assert len(list(compete(draw, entered, cache))) == 2
        return fits

    assert refitted(draw) == ["one", "other"]
    assert refitted(world(0, **EASY)) == []
    code["one"] = "b"
    assert refitted(draw) == ["one"]
    assert refitted(replace(draw, checked=None)) == []
    assert refitted(world(0, **EASY | {"rate": 0.2})) == ["one", "other"]


def test_a_peer_takes_boosting_where_a_line_cannot_learn():
    draw = world(0, **EASY | {"rows": 1000, "rate": 0.0})
    for sample in (draw.train, draw.test):
        sample.X.iloc[:, :] = np.random.default_rng(0).random(sample.X.shape, dtype=np.float32)
        sample.X["x0"] = np.where(sample.truth, 0.0, np.sign(sample.X.x0 - 0.5))
    linear, chosen = compete(draw, ["logistic", "class_balanced"])
    assert linear["balanced"] < 0.8 < 0.99 < chosen["balanced"]


def test_claims_are_held_to_the_new_rows_labels_as_given(draw):
    def oracle(seen):
        claims = {"claimed_accuracy": [1, 0.98, 1], "claimed_balanced": [0.9, 0.88, 0.92]}
        return {"test": np.eye(2)[draw.test.truth]} | claims

    (line,) = compete(draw, [Contestant("oracle", oracle, [])])
    assert line["worst_group"] == 1
    assert (line["accuracy_claim_held"], line["balanced_claim_held"]) == (0, 1)
    assert line["accuracy_claim_error"] == pytest.approx(0.1, abs=0.01)
