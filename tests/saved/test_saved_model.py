"""`format1/model` was saved by version 0.1.0, from the loans of conftest.py. Never refit it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file

SAVED = Path(__file__).parent / "format1"
PREDICT = "predict model new.csv --out out.csv"


@pytest.fixture(autouse=True)
def saved(tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)


def test_a_model_of_format_1_still_predicts_the_same(cli):
    cli(PREDICT)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), pd.read_csv("expected.csv"), rtol=1e-4)


def test_the_documented_format_is_enough_to_predict_by_hand():
    rows, columns = pd.read_csv(SAVED / "new.csv"), []
    for entry in json.loads((SAVED / "model/model.json").read_bytes())["inputs"]:
        cells = rows[entry["name"]]
        if entry["kind"] == "number":
            columns.append(((cells - entry["mean"]) / entry["deviation"]).fillna(0))
            columns += [cells.isna()] * entry["flags_missing"]
        else:
            seen = cells.isin(entry["shares"])
            columns += [seen * ((cells == name) - share) for name, share in entry["shares"].items()]
    layers = load_file(SAVED / "model/weights.safetensors")
    hidden = (np.column_stack(columns) @ layers["0.weights"].T + layers["0.biases"]).clip(0)
    no, yes = (hidden @ layers["1.weights"].T + layers["1.biases"]).T
    expected = pd.read_csv(SAVED / "expected.csv").p_yes
    np.testing.assert_allclose(1 / (1 + np.exp(no - yes)), expected, rtol=1e-4)


def test_a_new_model_is_json_and_safetensors_and_only_adds_fields(cli, loans):
    cli("fit loans.csv --target repaid --out new")
    assert {path.name for path in Path("new").iterdir()} == {"model.json", "weights.safetensors"}
    old, new = (json.loads(Path(name, "model.json").read_bytes()) for name in ("model", "new"))
    assert (list(new)[: len(old)], new["format_version"]) == (list(old), 4)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 5, "novelty": 1}, "newer format version 5, and this endebias reads"),
        ({"format_version": "x"}, "damaged"),
        ({"format": "other"}, "not written by endebias"),
        ({"inputs": [{"kind": "sound"}]}, "damaged (inputs.0"),
        ({"classes": ["a", "b", "c"]}, "weights do not fit"),
    ],
)
def test_a_description_that_cannot_be_used(fields, message, cli):
    path = Path("model/model.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))
    assert message in cli(PREDICT, status=1).err


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
def test_a_truncated_file(name, cli):
    path = Path("model", name)
    path.write_bytes(path.read_bytes()[:200])
    assert "is damaged" in cli(PREDICT, status=1).err


def test_an_overflow_is_an_error_and_not_a_prediction(cli):
    path = "model/weights.safetensors"
    save_file({key: value * 1e150 for key, value in load_file(path).items()}, path)
    pd.read_csv("new.csv").assign(income=1e29).to_csv("new.csv", index=False)
    assert "line 2: a number is too large" in cli(PREDICT, status=1).err
