"""What release b8cd9cc promised. Its folder is a record: never edit or refit anything in it.

The rows are from Adult (Becker and Kohavi; CC BY 4.0), and the four photographs from Waterbirds
(Sagawa et al. 2020; non-commercial research).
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

ROOT, RELEASE = Path(__file__).parents[2], Path(__file__).parent / "b8cd9cc"
INTERFACE = (RELEASE / "interface.txt").read_text().splitlines()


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
        return any(flag in option.opts for option in get_command(app).commands[command].params)
    if not line.startswith("endebias."):
        owner, *names = line.split(".")
        return reduce(getattr, names, results()[owner]) is not None
    name, argument, position = re.fullmatch(r"([\w.]+)(?:\((\w+)(?: at (\d))?\))?", line).groups()
    found = resolve_name(name)
    if argument is None:
        return callable(found)
    parameters = signature(found).parameters
    if position is None:
        return argument in parameters
    parameter = list(parameters.values())[int(position)]
    return parameter.name == argument and parameter.kind != parameter.KEYWORD_ONLY


def test_every_name_and_key_is_still_there():
    assert len(INTERFACE) > 300
    assert [line for line in INTERFACE if not holds(line)] == []


@pytest.mark.parametrize(
    ("model", "data"),
    [
        *((name, "new.csv") for name in ("robust", "robust-group", "end", "quantity")),
        ("array", "new.npz"),
        ("images", "new-images"),
    ],
)
def test_a_saved_model_predicts_as_it_did(model, data, cli):
    cli("predict --out out.csv", RELEASE / model, RELEASE / data)
    tolerance = 2e-3 if model == "images" else 1e-5  # Features are kept in half precision.
    expected = pd.read_csv(RELEASE / f"{model}.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), expected, atol=tolerance, rtol=1e-5)


def test_a_users_method_still_learns(tmp_path):
    spec = spec_from_file_location("smoothing", RELEASE / "smoothing.py")
    spec.loader.exec_module(method := module_from_spec(spec))
    task, truth = toy()
    run(method, task, truth, tmp_path / "run")
    assert accuracy(task, truth, tmp_path / "run", 0).max() > 0.8
