"""What each release promised. Its folder is a record: never edit or refit anything in it.

The rows are from Adult (Becker and Kohavi; CC BY 4.0), the four photographs from Waterbirds
(Sagawa et al. 2020; non-commercial research), and the reviews from CEBaB (Abraham et al. 2022;
CC BY 4.0).
"""

import json
import re
from functools import cache, reduce
from importlib.util import module_from_spec, spec_from_file_location
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.main import get_command

import endebias
from endebias.cli.app import app
from tests.toy_task import accuracy, run, toy

ROOT, HERE = Path(__file__).parents[2], Path(__file__).parent
MODELS = {
    "b8cd9cc": ("robust", "robust-group", "end", "quantity", "array", "images"),
    "cd361f6": ("linear", "trees", "end", "quantity", "images", "texts"),
}
NEW_DATA = {"array": "new.npz", "images": "new-images", "texts": "new-texts.csv"}
# Features are kept in half precision. Since format 2, a backbone runs in bfloat16 on a processor
# that has it, so machines differ by more.
TOLERANCES = {"b8cd9cc/images": 2e-3, "cd361f6/texts": 2e-3, "cd361f6/images": 0.012}


@cache
def sample():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    return rng.normal(2 * y[:, None], size=(200, 3)), y


@cache
def results():
    return {
        "audit()": endebias.audit(*sample()),
        "fitted RobustClassifier": endebias.RobustClassifier(0).fit(*sample()),
    }


def holds(line):
    source, _, key = line.partition(" ")
    if source == "params":
        params = yaml.safe_load((ROOT / "params.yaml").read_text())
        *sections, name = key.split(".")
        return name in reduce(dict.get, sections, params)
    if source.startswith("metrics/"):
        *sections, name = key.split(".")
        return name in reduce(dict.get, sections, json.loads((ROOT / source).read_text()))
    if source == "command":
        command, flag = key.split()
        options = get_command(app).commands[command].params
        return flag == "--help" or any(flag in option.opts for option in options)
    if not line.startswith("endebias."):
        owner, *names = line.split(".")
        *parents, name = names
        return hasattr(reduce(getattr, parents, results()[owner]), name)
    name, argument, position = re.fullmatch(r"([\w.]+)(?:\((\w+)(?: at (\d))?\))?", line).groups()
    found = resolve_name(name)
    if argument is None:
        return callable(found)
    parameters = signature(found).parameters
    if position is None:
        return argument in parameters
    parameter = list(parameters.values())[int(position)]
    return parameter.name == argument and parameter.kind != parameter.KEYWORD_ONLY


@pytest.mark.parametrize("release", MODELS)
def test_every_name_and_key_is_still_there(release):
    interface = (HERE / release / "interface.txt").read_text().splitlines()
    assert len(interface) > 300
    assert [line for line in interface if not holds(line)] == []


@pytest.mark.parametrize(
    ("release", "model"), [(release, model) for release in MODELS for model in MODELS[release]]
)
def test_a_saved_model_predicts_as_it_did(release, model, cli):
    folder = HERE / release
    cli("predict --out out.csv", folder / model, folder / NEW_DATA.get(model, "new.csv"))
    pd.testing.assert_frame_equal(
        pd.read_csv("out.csv"),
        pd.read_csv(folder / f"{model}.csv"),
        atol=TOLERANCES.get(f"{release}/{model}", 1e-5),
        rtol=1e-5,
    )


def test_a_decisions_file_changes_the_rows_that_it_did(cli):
    train, decisions = HERE / "cd361f6/train.csv", HERE / "cd361f6/decisions.csv"
    said = cli(
        "fit --target income --learner linear --out m --corrected c.csv --decisions",
        decisions,
        train,
    ).out
    assert "Checked rows: 5" in said
    changed = pd.read_csv("c.csv").income != pd.read_csv(train).income
    assert np.flatnonzero(changed).tolist() == [3, 77, 420]


def test_a_users_method_still_learns(tmp_path):
    spec = spec_from_file_location("smoothing", HERE / "b8cd9cc/smoothing.py")
    spec.loader.exec_module(method := module_from_spec(spec))
    task, truth = toy()
    run(method, task, truth, tmp_path / "run")
    assert accuracy(task, truth, tmp_path / "run", 0).max() > 0.8
