import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from endebias import evaluate
from tests.metrics.cases import case

TESTS = Path(__file__).parents[1]
LINE = "evaluate ours.csv test.csv --target y --group site --against theirs.csv"
NAMES = np.array(["no", "yes"])


@pytest.fixture
def files(cli):
    """A sample that has been drawn, and as `done.csv` reviewed."""
    c = case(500, rival=0.4)
    c.data = pd.DataFrame({"x": np.arange(500) / 7, "site": c.group, "y": NAMES[c.y]})
    c.data.assign(prediction=NAMES[c.model]).to_csv("test.csv", index=False)
    for name, answers in (("ours", c.model), ("theirs", c.rival)):
        pd.DataFrame({"prediction": NAMES[answers]}).to_csv(f"{name}.csv", index=False)
    cli(f"{LINE} --budget 150 --sample check")
    c.blank = pd.read_csv("check/decisions.csv")
    c.done = c.blank.assign(checked=NAMES[c.truth[c.blank.row]])
    c.done.to_csv("done.csv", index=False)
    return c


def scores(cli, options):
    said = cli(f"{LINE} --out scores.json {options}")
    return json.loads(Path("scores.json").read_text()), said


def test_the_sample_is_blind_and_follows_the_seed(cli, files):
    assert list(files.blank) == ["row", "checked", "key", "design"]
    assert files.blank.checked.isna().all()
    assert not files.blank.row.is_monotonic_increasing
    page = Path("check/report.html").read_text()
    data = re.search(r'<script[^>]*id="data"[^>]*>(.*?)</script>', page, re.S)[1]
    assert files.blank.design[0] in data
    assert "prediction" not in data
    assert data.count('"yes"') == 1
    for seed in (0, 1):
        cli(f"{LINE} --budget 150 --sample check --seed {seed}")
        assert pd.read_csv("check/decisions.csv").equals(files.blank) == (seed == 0)


def test_the_command_gives_pythons_scores_and_ends_in_the_verdict(cli, files):
    found, said = scores(cli, "--decisions done.csv")
    y, ours, theirs = (NAMES[classes] for classes in (files.y, files.model, files.rival))
    assert found == evaluate(y, ours, files.group, against=theirs, decisions=files.done).as_json()
    assert found["all"]["low"] < (files.model == files.truth).mean() < found["all"]["high"]
    assert said.out.splitlines()[-1].startswith("Better: overall by 0.")


def test_decisions_survive_a_spreadsheet_and_a_sorted_table(cli, files):
    expected = scores(cli, "--decisions done.csv")[0]
    saved = files.done.sort_values("row").assign(checked=lambda lines: lines.checked.str.upper())
    saved.rename(columns=str.title).to_csv("done.csv", sep=";", index=False)
    for name in ("test", "ours", "theirs"):
        pd.read_csv(f"{name}.csv", dtype=str)[::-1].to_csv(f"{name}.csv", index=False)
    assert scores(cli, "--decisions done.csv")[0] == expected


def test_a_second_sample_carries_the_first_and_never_replaces_it(cli, files):
    files.done.to_csv("check/decisions.csv", index=False)
    assert "holds decisions" in cli(f"{LINE} --sample check", status=1).err
    cli(f"{LINE} --sample check --budget 50 --decisions check/decisions.csv")
    both = pd.read_csv("check/decisions.csv")
    assert both[50:].values.tolist() == files.done.values.tolist()
    both.assign(checked=NAMES[files.truth[both.row]])[:50].to_csv("more.csv", index=False)
    found = scores(cli, "--decisions done.csv --decisions more.csv --decisions done.csv")[0]
    assert found["checks"] == {"sampled": 200, "skipped": 0, "known": 0}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"checked": None}, "No row is checked yet"),
        ({"checked": "maybe"}, "line 2, column 'checked': 'maybe' is not among the classes"),
        ({"design": "12.5"}, "line 2, column 'design': '12.5' does not fit its row"),
        ({"checked": "yes"}, "an earlier file decides differently"),
    ],
)
def test_bad_decisions_are_refused(edit, message, cli, files):
    files.done.assign(**edit).to_csv("bad.csv", index=False)
    earlier = "--decisions done.csv" * ("earlier" in message)
    assert message in cli(f"{LINE} {earlier} --decisions bad.csv", status=1).err


def test_a_predicted_class_that_the_rows_lack_is_a_mistake(cli):
    folder = TESTS / "faults/inputs/evaluate-unseen-prediction"
    said = cli("evaluate --target y --out scores.csv", folder / "theirs.csv", folder / "data.csv")
    assert pd.read_csv("scores.csv").accuracy[0] == pytest.approx(43 / 48)
    assert "predicts 'no' for 5 rows" in said.err


@pytest.mark.parametrize("point", ["--flag-share 0.1", "--cost-ratio 3"])
def test_predict_and_evaluate_cut_a_saved_model_at_the_same_point(point, cli):
    release = TESTS / "released/cd361f6"
    model, data = release / "linear", TESTS / "released/inputs/train.csv"
    flag = json.loads((model / "model.json").read_text())["classes"][1]
    cli(f"predict --flag {flag} {point} --shares real --out p.csv", model, data)
    written = pd.read_csv("p.csv")
    chance = written[f"p_{flag}"]
    cut = chance.quantile(0.9) if "share" in point else 1 / 4
    assert ((written.prediction == flag) == (chance > cut)).all()
    cli(f"evaluate --flag {flag} {point} --against p.csv --out scores.csv", model, data)
    assert not pd.read_csv("scores.csv").difference.any()
