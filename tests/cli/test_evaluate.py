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


def saved(**tables):
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)


def written(cli, line):
    cli(f"evaluate {line} --out scores.json")
    return json.loads(Path("scores.json").read_text())


def test_the_answer_comes_first_and_fits_a_screen(cli):
    c = case(3000, classes=5)
    data = {"y": c.y, "site": np.arange(3000) % 6}
    saved(test=data, ours={"prediction": c.model}, theirs={"prediction": c.rival})
    lines = cli(f"{LINE} --task classification").out.splitlines()
    assert lines[0] == "ours.csv is better than theirs.csv, if the labels are right."
    assert len(lines) <= 24


ROWS = np.arange(60)
IDS = {"loan_id": [f"{row * 7:05}" for row in ROWS]}
PEOPLE = {"patient_id": ROWS // 3, "visit": ROWS % 3}


def shuffled(cli, ours, theirs, status=0):
    y = NAMES[case(60).y]
    saved(test=ours | {"y": y})
    lines = pd.DataFrame(theirs | {"prediction": y}).sample(frac=1, random_state=0)
    lines.to_csv("p.csv", index=False)
    return cli("evaluate p.csv test.csv --target y", status=status)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (IDS, IDS),
        (IDS, {"loan_id": ROWS * 7}),
        (IDS, {"Loan ID": ROWS * 7.0}),
        (IDS, {"id": IDS["loan_id"]}),
        (IDS, {"reference": IDS["loan_id"], "model_id": "v2"}),
        ({"email": [f"{row}@a" for row in ROWS]}, {"id": [f"{row}@a" for row in ROWS]}),
        ({"x": ROWS / 7}, {"x": ROWS / 7}),
        ({"": ROWS}, {"": ROWS}),
        (PEOPLE, PEOPLE),
    ],
)
def test_predictions_are_matched_by_their_ids(ours, theirs, cli):
    assert "Accuracy: 1.000" in shuffled(cli, ours, theirs).out


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (IDS, {"loan_id": ROWS * 7 + 7}, "has no line under 'loan_id'"),
        (IDS, {"id": ROWS + 900}, "cannot be matched"),
        ({"x": ROWS / 7}, IDS, "cannot be matched"),
        ({"x": ROWS / 7}, {"": ROWS}, "cannot be matched"),
        ({"id": ROWS + 1}, {"rank": ROWS + 1}, "cannot be matched"),
        (PEOPLE, {"patient_id": ROWS // 3}, "does not tell all rows apart"),
        ({"site": ROWS % 2}, {"site": ROWS % 2}, "does not tell all rows apart"),
    ],
)
def test_predictions_that_cannot_be_matched_are_refused(ours, theirs, message, cli):
    assert message in shuffled(cli, ours, theirs, status=1).err


@pytest.mark.parametrize(
    "extra", [{"": ROWS * 3}, {"id": ROWS}, {"score": ROWS / 7}, {"run_id": 5}]
)
def test_other_columns_leave_predictions_in_their_order(extra, cli):
    y = NAMES[case(60).y]
    saved(test={"x": ROWS % 5, "y": y}, p=extra | {"prediction": y})
    assert written(cli, "p.csv test.csv --target y")["all"]["accuracy"] == 1


def test_predictions_for_more_rows_serve_for_some(cli):
    y = NAMES[case(60).y]
    saved(test=pd.DataFrame(IDS | {"y": y})[::2], p=IDS | {"prediction": y})
    assert written(cli, "p.csv test.csv --target y")["all"]["accuracy"] == 1


@pytest.mark.parametrize(
    ("labels", "lines", "expected"),
    [
        ("k,y\n1,+\n2,-\n3,+\n4,-", "+\n-\n+\n-", "Accuracy: 1.000"),
        ("k,y\n1,a\n2,\n3,b\n4,a", "a\n\nb\na", "Accuracy: 1.000"),
        ("k,y\n1,a\n2,b\n3,b\n4,a", "a\n\nb\n\nb\n\na", "Accuracy: 1.000"),
        ("k,y\n1,a\n2,b\n3,b\n4,a", "a\n\nb\na", "line 3, column 'prediction': '' is missing"),
        ("y\na\nb\n\na", "a\n\nb\na", "blank lines in different places"),
    ],
)
def test_blank_lines_and_dashes_shift_no_prediction(labels, lines, expected, cli):
    Path("test.csv").write_text(labels)
    Path("p.csv").write_text(f"prediction\n{lines}")
    said = cli("evaluate p.csv test.csv --target y", status=int("Accuracy" not in expected))
    assert expected in said.out + said.err


@pytest.mark.parametrize(("column", "option"), [("patient_id", ""), ("who", "--fold-by who")])
def test_thirty_people_count_as_thirty(column, option, cli):
    c, rows = case(30), np.arange(30).repeat(40)
    saved(test={column: rows, "y": NAMES[c.y[rows]]}, p={"prediction": NAMES[c.model[rows]]})
    found, expected = written(cli, f"p.csv test.csv --target y {option}"), evaluate(c.y, c.model)
    assert found["people"] == {"column": column, "count": 30}
    assert found["all"]["low"] == pytest.approx(expected.table.low[0])


def test_a_model_brings_its_people_and_hides_its_label_columns(cli):
    c = case(200)
    odd = np.where(np.arange(200) < 120, NAMES[c.rival], "")
    saved(
        data={
            "who": np.arange(200) // 4,
            "x": c.y + np.arange(200) / 99,
            "y": NAMES[c.y],
            "bob": odd,
        }
    )
    cli("fit data.csv --target y --labels bob --fold-by who --learner linear --out model")
    assert written(cli, "model data.csv")["people"] == {"column": "who", "count": 50}
    cli("evaluate model data.csv --sample check --budget 9")
    assert "bob" not in Path("check/report.html").read_text()


def test_the_page_hides_what_gives_the_label_away_and_no_more(cli):
    c, rows = case(300), np.arange(300)
    y = NAMES[c.y]
    hidden = {
        "second_opinion": NAMES[c.model],
        "audited": np.where(rows < 4, NAMES[1 - c.y], ""),
        "all_votes": [f"{a}|{a}|{b}" for a, b in zip(y, NAMES[c.rival], strict=True)],
        "source_file": [f"{label}/{row}.txt" for row, label in enumerate(y)],
        "recoded": c.y + 1,
    }
    shown = {"owns_home": NAMES[rows % 2], "salary": rows + 50 * c.y}
    shown["remark"] = [f"the caller said {label} when we asked about it" for label in y]
    saved(test=hidden | shown | {"y": y}, p={"prediction": y})
    cli("evaluate p.csv test.csv --target y --sample check --budget 20")
    page = Path("check/report.html").read_text()
    assert [name for name in hidden | shown if f'"{name}"' in page] == [*shown]


def test_a_quantitys_sample_keeps_its_digits_and_hides_other_readings(cli):
    y = np.random.default_rng(0).normal(1e6, 1e4, 100).round(2)
    saved(test={"x": np.arange(100) % 7, "in_cents": 100 * y, "y": y}, p={"prediction": y + 5})
    cli("evaluate p.csv test.csv --target y --sample check --budget 20")
    assert "in_cents" not in Path("check/report.html").read_text()
    done = pd.read_csv("check/decisions.csv").assign(checked=lambda lines: y[lines.row])
    saved(done=done)
    cli("evaluate p.csv test.csv --target y --sample check --budget 20 --decisions done.csv")
    found = written(cli, "p.csv test.csv --target y --decisions check/decisions.csv")
    assert (found["all"]["mse"], found["checks"]["sampled"]) == (pytest.approx(25), 20)


def test_a_models_own_file_costs_what_it_does_or_is_refused(cli):
    model, data = TESTS / "released/6916433/linear", TESTS / "released/inputs/train.csv"
    line = "evaluate --target income --flag >50K --cost-ratio 3 --out scores.json"
    costs = []
    for shares, status in (("balanced", 1), ("real", 0)):
        cli(f"predict --shares {shares} --out p.csv", model, data)
        assert ("--shares real" in cli(line, "p.csv", data, status=status).err) == status
    for scored in ("p.csv", model):
        cli(line, scored, data)
        costs.append(json.loads(Path("scores.json").read_text())["operating_point"]["cost"])
    assert costs[0] == costs[1]


def test_an_audit_matches_a_models_probabilities_by_their_ids(cli):
    c, ids = case(200), {"loan_id": np.arange(200) + 1000}
    chance = 0.1 + 0.7 * c.truth + np.arange(200) / 2000
    lines = pd.DataFrame(ids | {"p_no": 1 - chance, "p_yes": chance})
    saved(
        data=ids | {"x": np.arange(200) % 9, "y": NAMES[c.y]}, ordered=lines, reversed=lines[::-1]
    )
    for name in ("ordered", "reversed"):
        cli(f"audit data.csv --target y --probabilities {name}.csv --out {name}")
    assert Path("ordered/audit.csv").read_text() == Path("reversed/audit.csv").read_text()
