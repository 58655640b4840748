"""What each release promised. Its folder is a record: never edit or refit anything in it.

Every release was given the files in `inputs`. Their rows are from Adult (Becker and Kohavi;
CC BY 4.0), the four photographs from Waterbirds (Sagawa et al. 2020; non-commercial research), and
the reviews from CEBaB (Abraham et al. 2022; CC BY 4.0).
"""

import json
import re
from functools import cache, reduce
from importlib.util import module_from_spec, spec_from_file_location
from inspect import signature
from itertools import accumulate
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
INPUTS, LATEST = HERE / "inputs", HERE / "6916433"
MODELS = {
    "b8cd9cc": ("robust", "robust-group", "end", "quantity", "array", "images"),
    "cd361f6": ("linear", "trees", "end", "quantity", "images", "texts"),
    "6916433": ("linear", "trees", "measured", "quantity", "images", "texts"),
}
NEW_DATA = {"array": "new.npz", "images": "new-images", "texts": "new-texts.csv"}
# Features are kept in half precision. Since format 2, a backbone runs in bfloat16 on a processor
# that has it, so machines differ by more.
TOLERANCES = {"images": 0.012, "texts": 2e-3, "b8cd9cc/images": 2e-3}


@cache
def sample():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    return rng.normal(2 * y[:, None], size=(200, 3)), y


@cache
def results():
    return {
        "audit()": endebias.audit(*sample()),
        "fitted RobustClassifier": endebias.RobustClassifier(random_state=0).fit(*sample()),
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


def works(line):
    try:
        return holds(line)
    except (AttributeError, ImportError, LookupError, TypeError):  # What holds it has gone too.
        return False


def announced(line, changelog):
    """Whether one entry names it, as code. `section.*` stands for all the keys in a section."""
    source, _, key = line.partition(" ")
    if source == "params" or source.startswith("metrics/"):
        sections = accumulate(f"{part}." for part in key.split(".")[:-1])
        return any(f"`{name}`" in changelog for name in (key, *(f"{s}*" for s in sections)))
    words = re.findall(r"[\w-]+", re.sub(r"^\w+ |^endebias\.| at \d", "", line))
    for entry in re.split(r"\n\s*\n|\n\s*[-|] ", changelog):
        code = " ".join(re.findall("`([^`]+)`", entry))
        if {words[0], words[-1]} <= set(re.findall(r"[\w-]+", code)):
            return True
    return False


def test_every_documented_name_works_or_is_in_the_changelog():
    interface = (LATEST / "interface.txt").read_text().splitlines()
    changelog = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("CHANGELOG.md"))
    assert len(interface) > 300
    assert [line for line in interface if not (works(line) or announced(line, changelog))] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("command fit --cue", True),
        ("command audit --cue", False),
        ("endebias.audit(flips)", True),
        ("endebias.audit(cue)", False),
        ("fitted RobustClassifier.cue_", False),
        ("params profile.afr.lr", True),
        ("params profile.erm.lr", False),
    ],
)
def test_a_passing_mention_is_no_announcement(line, expected):
    changelog = "- `fit --cue` and `profile.afr.*` have gone.\n- `audit` takes no `flips` or cue."
    assert announced(line, changelog) == expected


@pytest.mark.parametrize(
    ("release", "model"), [(release, model) for release in MODELS for model in MODELS[release]]
)
def test_a_saved_model_predicts_as_it_did(release, model, cli):
    folder = HERE / release
    cli("predict --out out.csv", folder / model, INPUTS / NEW_DATA.get(model, "new.csv"))
    pd.testing.assert_frame_equal(
        pd.read_csv("out.csv"),
        pd.read_csv(folder / f"{model}.csv"),
        atol=TOLERANCES.get(f"{release}/{model}", TOLERANCES.get(model, 1e-5)),
        rtol=1e-5,
    )


@pytest.mark.parametrize("release", ["cd361f6", "6916433"])
def test_a_decisions_file_changes_the_rows_that_it_did(release, cli):
    train, decisions = INPUTS / "train.csv", HERE / release / "decisions.csv"
    said = cli(
        "fit --target income --learner linear --out m --corrected c.csv --decisions",
        decisions,
        train,
    ).out
    assert "Checked rows: 5" in said
    changed = pd.read_csv("c.csv").income != pd.read_csv(train).income
    assert np.flatnonzero(changed).tolist() == [3, 77, 420]


def test_a_checked_sample_gives_the_score_that_it_did(cli):
    files = LATEST / "sample.csv", LATEST / "linear", INPUTS / "train.csv"
    assert "0.787" in cli("evaluate --decisions", *files).out


def test_a_users_method_still_learns(tmp_path):
    spec = spec_from_file_location("smoothing", HERE / "b8cd9cc/smoothing.py")
    spec.loader.exec_module(method := module_from_spec(spec))
    task, truth = toy()
    run(method, task, truth, tmp_path / "run")
    assert accuracy(task, truth, tmp_path / "run", 0).max() > 0.8
