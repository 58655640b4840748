"""`fit`'s options for noisy measurements, and the models that they save."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FIT = "fit train.csv --target y --out model --learner linear"


def patients(rows, seed):
    """Only the true pressure decides. Age goes with it, and the home cuff reads 15 high."""
    rng = np.random.default_rng(seed)
    age, site = rng.normal(50, 10, rows), rng.choice(["north", "south"], rows)
    lab = 80 + age + 5 * (site == "south") + rng.normal(0, 10, rows)
    first, second, home = lab + rng.normal(0, 14, (3, rows))
    ill = lab + rng.logistic(0, 2, rows) > 132
    age[rng.random(rows) < 0.03] = second[rng.random(rows) < 0.3] = np.nan
    columns = {"lab": lab, "first": first, "second": second, "home": home + 15, "age": age}
    return pd.DataFrame(columns).round(1).assign(site=site, y=np.where(ill, "ill", "well"))


@pytest.fixture
def train(tmp_path):
    frame = patients(1500, 0)
    frame.loc[200:, "lab"] = np.nan
    frame.loc[::10, "y"] = frame.y.map({"ill": "well", "well": "ill"})

    def write(*columns):
        frame[["age", "site", "y", *columns]].to_csv(tmp_path / "train.csv", index=False)

    return write


def accuracy(cli, new):
    new.drop(columns="y").to_csv("new.csv", index=False)
    said = cli("predict model new.csv --out answers.csv").err
    return (pd.read_csv("answers.csv").prediction == new.y).mean(), said


@pytest.mark.parametrize(
    ("claim", "columns", "name"),
    [
        ("--error First=14", ["first"], "first"),
        ("--readings bp=first --readings bp=second", ["first", "second"], "bp"),
        ("--precise lab=home", ["home", "lab"], "lab"),
    ],
)
def test_a_model_for_precise_values_beats_one_that_ignores_the_error(
    cli, train, claim, columns, name
):
    train(*columns)
    new = patients(3000, 1)
    said = cli(f"{FIT} {claim} --predict-from precise").out
    assert f"The model expects precise values in '{name}'." in said
    assert "measured on calibrated noisy readings" in said
    assert (
        json.loads(Path("model/model.json").read_text())["calibration"]["predict_from"] == "precise"
    )
    corrected, said = accuracy(cli, new[["age", "site", "y"]].assign(**{name: new.lab}))
    assert "expects precise values" in said
    assert "scatters" not in said

    train(columns[0])
    cli(FIT)
    naive, _ = accuracy(cli, new.assign(**{columns[0]: new.lab}))
    assert corrected > max(naive + 0.02, 0.89)  # The truth's own rule scores 0.92.


def test_trees_for_noisy_readings_take_those_and_refuse_precise_values(cli, train):
    train("first", "second")
    said = cli(
        f"{FIT.replace('linear', 'trees')} --readings bp=first,second --predict-from noisy"
    ).out
    assert "expects noisy readings in 'first', 'second'" in said
    score, said = accuracy(cli, new := patients(3000, 1))
    assert score > 0.75  # The best rule for these readings scores about 0.82.
    assert "'age' lacks" not in said  # The model has learnt from such gaps.
    new[["age", "site"]].assign(bp=new.lab).to_csv("new.csv", index=False)
    assert "expects noisy readings" in cli("predict model new.csv --out a.csv", status=1).err


def test_a_quantity_whose_only_input_is_noisy_regains_its_slope(cli):
    x, *errors = np.random.default_rng(0).normal(size=(4, 1000))
    table = {"a, left": x + errors[0], "b": x + errors[1], "y": 3 * x + errors[2]}
    pd.DataFrame(table).to_csv("train.csv", index=False)
    options = "--method plain --predict-from precise --readings"
    cli(f"fit train.csv --target y --out model {options}", 'x="a, left", b')
    Path("new.csv").write_text("x\n-1\n1\n")
    cli("predict model new.csv --out answers.csv")
    assert pd.read_csv("answers.csv").prediction.tolist() == pytest.approx([-3, 3], abs=0.4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--error first=14", "--predict-from precise if"),
        ("--predict-from noisy", "goes with --error"),
        ("--error first=30 --predict-from noisy", "whole standard deviation"),
        ("--error first --predict-from noisy", "as in weight=1.5"),
        ("--error first=1,5 --predict-from noisy", "as in weight=1.5"),
        ("--error first=5 --error first=6 --predict-from noisy", "named twice"),
        ("--readings first,second --predict-from noisy", "weight=first,second"),
        ("--readings age=first,second --predict-from noisy", "already has a column 'age'"),
        ("--error first=14 --ignore FIRST --predict-from noisy", "also in another option"),
        ("--error y=1 --predict-from noisy", "also in another option"),
    ],
)
def test_unclear_or_impossible_options_are_refused(cli, train, options, cause):
    train("first", "second")
    assert cause in cli(f"{FIT} {options}", status=1).err
    assert not Path("model").exists()
