"""`endebias predict` reads a model that the pipeline trained on a user's table."""

import numpy as np
import pandas as pd
import pytest

from endebias.core.data import TEST
from endebias.study.common.records import Scores
from tests.stages.checkout import TINY, Checkout


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    entry = {"loader": "table", "file": "data/own/people.csv", "hidden": [8]}
    settings = {
        "datasets.people": entry | {"options": {"target": "answer", "group": "sex"}},
        "rates": [0.0] * 4,
        "profile.datasets": ["people"],
        "profile.tau": 0.3,
        "profile.end": {"lr": 0.05, "copies": 2, "patience": 5},
        "profile.training.epochs": 4,
    }
    checkout = Checkout.new(tmp_path_factory.mktemp("export"), TINY | settings)
    rng, count = np.random.default_rng(0), 900
    yes = rng.random(count) < 0.4
    columns = {
        "income": rng.normal(5000 + 2000 * yes, 1000).round(),
        "town": np.where(yes ^ (rng.random(count) < 0.2), "Leeds", "York"),
        "sex": rng.choice(["f", "m"], count),
        "answer": np.where(yes, "yes", "no"),
    }
    pd.DataFrame(columns).to_csv(checkout.path / "data/own/people.csv", index=False)
    checkout.run("dvc repro debias@people-0.0-end")
    return checkout


def test_predict_gives_the_answers_that_the_pipeline_scored(trained, cli, tmp_path):
    trained.run(f"python -m stages.export people end --repeat 1 --out {tmp_path}/model")
    cli("predict model", trained.path / "data/own/people.csv", "--out", "answers.csv")
    home = trained.path / "data/quick/classification/people"
    [logits] = Scores.read(home / "0.0/end/run", 1).test
    [chosen] = logits[~np.isnan(logits).any(axis=(1, 2))]
    tested = np.load(home / "features/prepared/split.npy")[0] == TEST
    answers = pd.read_csv("answers.csv").prediction[tested]
    assert answers.tolist() == np.array(["no", "yes"])[chosen.argmax(-1)].tolist()
    assert answers.nunique() == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("end --noise 0.1", "Choose --noise from 0.0"),
        ("erm", "Run the pipeline first"),
        ("end --repeat 7", "Repeat 7 has no model"),
    ],
)
def test_a_model_that_was_not_trained_is_named(trained, words, message):
    assert message in trained.run(f"python -m stages.export people {words} --out m", fails=True)
