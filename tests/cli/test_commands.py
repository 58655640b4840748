import csv
import json
import re
from io import BytesIO, TextIOWrapper
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from endebias import RobustClassifier

FIT = "fit loans.csv --target repaid --out model"


def predictions(cli, data="loans.csv"):
    cli(f"predict model {data} --out predictions.csv")
    return pd.read_csv("predictions.csv")


@pytest.mark.parametrize("command", ["", "fit", "predict", "evaluate", "audit"])
def test_help_has_an_example(command, cli):
    assert re.search(rf"Examples?:\n +endebias {command}", cli(f"{command} --help").out)


@pytest.mark.parametrize("method", ["robust", "end", "plain"])
def test_each_method_learns_the_true_labels(method, cli, loans):
    said = cli(f"{FIT} --method {method}").out
    assert "Used as number: 'debt', 'income'\nUsed as category: 'branch', 'purpose'" in said
    assert "Left out (identifier): 'loan_id'" in said
    assert f"Saved the {method} model" in said
    table = predictions(cli)
    assert list(table) == ["prediction", "p_no", "p_yes", "loan_id"]
    assert (table.prediction == loans.truth).mean() > 0.93
    assert ((table.p_yes > 0.5) == (table.prediction == "yes")).all()


def test_the_command_gives_the_librarys_probabilities_under_the_right_names(cli):
    rng = np.random.default_rng(0)
    y = rng.choice([2, 10, 33], 300)  # As text, these sort in another order.
    X = rng.normal(y[:, None] == [2, 10, 33], 0.4).astype(np.float32)
    np.savez("data.npz", X=X, y=y)
    np.savez("new.npz", X=X)
    cli("fit data.npz --out model")
    expected = (
        RobustClassifier(random_state=0, estimator="auto").fit(X, y.astype(str)).predict_proba(X)
    )
    found = predictions(cli, "new.npz")[["p_10", "p_2", "p_33"]]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_every_format_gives_the_same_model(cli, loans):
    loans.frame.to_excel("loans.xlsx", index=False)
    loans.frame.to_parquet("loans.parquet")
    loans.frame.to_json("loans.jsonl", orient="records", lines=True)
    loans.frame.to_csv("loans.csv.gz", index=False)
    loans.frame.iloc[:, ::-1].to_csv("loans.tsv", sep="\t")
    european = loans.frame.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    Path("loans.txt").write_bytes(f"\ufeffLoans\r\n\r\n{european}".encode())
    weights = set()
    for suffix in ("csv", "csv.gz", "jsonl", "xlsx", "parquet", "tsv", "txt"):
        cli(f"fit loans.{suffix} --target REPAID --out model")
        weights.add(Path("model/weights.safetensors").read_bytes())
    assert len(weights) == 1


@pytest.mark.parametrize("command", ["fit", "fit --method plain", "audit"])
def test_only_the_seed_changes_the_output(command, cli, loans):
    def output(seed):
        cli(f"{command} loans.csv --target repaid --out result --seed {seed}")
        return [path.read_bytes() for path in sorted(Path("result").iterdir())]

    assert output(0) == output(0) != output(1)


def test_predict_matches_columns_by_name_and_keeps_the_rows_order(cli, loans):
    cli(FIT)
    new = loans.frame.drop(columns=["repaid", "loan_id"]).assign(extra=1).iloc[::-1, ::-1]
    new.rename(columns=str.upper).to_csv("new.csv", index=False)
    assert (
        predictions(cli, "new.csv")[::-1].values.tolist() == predictions(cli).values[:, :3].tolist()
    )


def test_predict_copes_with_an_unseen_category(cli, loans):
    cli(FIT)
    loans.frame.assign(purpose="boat").to_csv("new.csv", index=False)
    assert "'boat'" in cli("predict model new.csv --out out.csv").err
    assert (pd.read_csv("out.csv").prediction == loans.truth).mean() > 0.93


def test_evaluate_gives_each_groups_count_and_wilson_interval(cli, loans):
    cli(f"{FIT} --group branch")
    right = predictions(cli).prediction == loans.frame.repaid
    expected = right.groupby([loans.frame.branch, loans.frame.repaid]).agg(["size", "mean"])
    said = cli("evaluate model loans.csv --out scores.csv").out
    scores = pd.read_csv("scores.csv", index_col=["group", "label"]).loc[expected.index]
    np.testing.assert_allclose(scores[["count", "accuracy"]], expected, atol=1e-5)
    for bound in (scores.low, scores.high):  # Wilson's bounds are where the score test gives 1.96.
        spread = np.sqrt(bound * (1 - bound) / scores["count"])
        np.testing.assert_allclose(abs(scores.accuracy - bound), 1.96 * spread, atol=1e-4)
    assert "Worst: {!r}, {!r}".format(*expected["mean"].idxmin()) in said


def test_a_quantity_is_fitted_and_scored(cli, loans):
    said = cli("fit loans.csv --target income --method end --out model").out
    assert "Saved the end model" in said
    squared = (predictions(cli).prediction - loans.frame.income) ** 2
    assert squared.mean() < 0.4 * loans.frame.income.var()
    cli("evaluate model loans.csv --group purpose --out scores.csv")
    cars = squared[loans.frame.purpose == "car"]
    half = stats.t.isf(0.025, len(cars) - 1) * cars.sem() / cars.mean()
    expected = [len(cars), *cars.mean() * np.exp([0, -half, half])]
    np.testing.assert_allclose(pd.read_csv("scores.csv", index_col=0).loc["car"], expected, 1e-4)


def test_the_audit_tells_flipped_rows_from_rare_ones(cli, loans):
    cli("audit loans.csv --target repaid --group branch --out audit")
    rows = pd.read_csv("audit/audit.csv")
    assert list(rows)[:6] == [
        "row",
        "label",
        "verdict",
        "suggested_label",
        "p_mislabelled",
        "rarity",
    ]
    assert rows.loan_id.tolist() == loans.frame.loan_id.tolist()
    assert rows.row.tolist() == list(range(600))
    assert rows.label.tolist() == loans.frame.repaid.tolist()
    assert (rows.verdict[loans.flipped] == "mislabelled").mean() > 0.85
    assert (rows.verdict[loans.rare & ~loans.flipped] == "rare").mean() > 0.7
    assert (rows.verdict[~loans.rare & ~loans.flipped] == "typical").mean() > 0.95
    assert (rows.suggested_label == loans.truth).mean() > 0.97


def test_a_row_without_a_label_is_announced_and_keeps_its_line(cli, loans):
    loans.frame.loc[[1, 4], "repaid"] = None
    loans.frame.to_csv("loans.csv", index=False)
    said = cli("audit loans.csv --target repaid --out audit").err
    assert "Left out 2 rows without a label: line 3, 6." in said
    rows = pd.read_csv("audit/audit.csv")
    assert rows.label.fillna("").tolist() == loans.frame.repaid.fillna("").tolist()
    assert rows.row[rows.verdict.isna()].tolist() == [1, 4]


@pytest.mark.parametrize(
    ("command", "bar"),
    [("fit", "fitting"), ("fit --method plain", "fitting"), ("audit", "auditing")],
)
def test_progress_shows_on_a_terminal_only(command, bar, cli, loans, monkeypatch):
    line = f"{command} loans.csv --target repaid --out result"
    assert bar not in cli(line).err
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert bar in cli(line).err


def test_small_data_is_fitted_plainly_and_claims_no_noise_rate(cli, loans):
    loans.frame.head(40).to_csv("loans.csv", index=False)
    said = cli(FIT)
    assert "Too few rows" in said.err
    assert "How many labels are wrong is not known" in said.out
    cli(f"{FIT} --method end")
    assert json.loads(Path("model/model.json").read_bytes())["method"] == "plain"


@pytest.mark.parametrize("label", ["=1+1", "@SUM(A1)", "-A1", "a\r=1+1", "a\x1b[2Jb"])
@pytest.mark.parametrize(
    "command", ["predict model loans.csv", "evaluate model loans.csv", "audit"]
)
def test_a_label_is_no_formula_and_no_terminal_code(label, command, cli, loans):
    frame = loans.frame.head(40).replace({"repaid": {"yes": label}})
    frame.to_csv("loans.csv", index=False, quoting=csv.QUOTE_ALL)
    said = cli(FIT).out
    if command == "audit":
        cli("audit loans.csv --target repaid --out .")
    else:
        said += cli(f"{command} --out audit.csv").out
    with Path("audit.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert label.replace("\r", "\n") in {cell.removeprefix("'") for cell in cells}
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert not {"\x1b", "\r"} & set(said)


def test_a_label_that_the_output_stream_cannot_encode(cli, loans, monkeypatch):
    loans.frame.replace({"yes": "是"}).to_csv("loans.csv", index=False)
    monkeypatch.setattr("sys.stdout", TextIOWrapper(printed := BytesIO(), "cp1252"))
    cli(FIT)
    assert rb"'no', '\u662f'" in printed.getvalue()


def test_adult_as_published_but_for_a_header(cli, real_data):
    names = "age,work,weight,school,years,married,job,family,race,sex,gain,loss,hours,land,income\n"
    for name, first in (("data", 0), ("test", 1)):
        lines = (real_data / f"adult/adult.{name}").read_text().splitlines(keepends=True)
        Path(f"{name}.csv").write_text(names + "".join(lines[first:]))
    cli("fit data.csv --target income --group sex --out model")
    cli("evaluate model test.csv --out scores.csv")
    scores = pd.read_csv("scores.csv")
    assert scores["count"][0] == 16_281
    assert scores.accuracy.min() > 0.7


def test_an_option_given_twice_names_the_value_used(cli, loans):
    said = cli(f"{FIT} --target branch --ignore debt --ignore purpose")
    assert "--target was given 2 times, but takes one: using 'branch'" in said.err
    assert "--ignore" not in said.err.split("\n")[0]


@pytest.mark.parametrize("classes", [[2, 10], [2, 10, 33]])
def test_saved_trees_give_the_librarys_probabilities_at_both_shares(classes, cli):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2)).astype(np.float32)
    y = np.array(classes)[np.digitize((X**2).sum(axis=1), [1, 2.5][: len(classes) - 1])]
    np.savez("data.npz", X=X, y=y)
    assert "Learner: trees" in cli("fit data.npz --out model").out
    model = RobustClassifier(random_state=0, estimator="auto").fit(X, y)
    for shares in ("balanced", "real"):
        found = predictions(cli, f"data.npz --shares {shares}")[[f"p_{c}" for c in model.classes_]]
        np.testing.assert_allclose(found, model.predict_proba(X, shares=shares), atol=1e-5)


@pytest.mark.parametrize("method", ["robust", "end"])
def test_fit_scores_beside_a_plain_baseline_on_the_labels_as_given(method, cli, loans):
    said = cli(f"{FIT} --group branch --method {method}").out
    _, header, _, plain, ours, *_ = said[said.index("on the labels as given") :].splitlines()
    assert "Worst group" in header
    assert (plain.split()[0], ours.split()[0]) == ("plain", method)
    assert float(plain.split()[1]) > 0.7 and float(ours.split()[1]) > 0.8


def test_fit_and_audit_tell_the_same_story(cli, loans):
    fit, audit = (cli(f"{c} loans.csv --target repaid --out {c}") for c in ("fit", "audit"))
    starts = ("plain", "robust", "How many", "Cue group")
    story = [line for line in fit.out.splitlines() if line.startswith(starts)]
    assert len(story) == 5 and set(story) < set(audit.out.splitlines())
    assert "A possible cue is the column 'branch'" in fit.err and fit.err == audit.err
    assert "A cue was found and removed" in cli(f"{FIT} --cue accept").out


def test_any_models_predictions_are_scored_as_scikit_learn_does(cli, loans):
    p, y = expit((loans.frame.income - 40_000) / 5000), loans.frame.repaid == "yes"
    answers = pd.DataFrame({"loan_id": loans.frame.loan_id, "p_yes": p, "p_no": 1 - p})
    answers.to_csv("p.csv", index=False)
    line = "evaluate p.csv loans.csv --target repaid --group branch --out scores.json"
    cli(line)
    card, right = json.loads(Path("scores.json").read_text()), (p > 0.5) == y
    assert card["all"]["auc"] == pytest.approx(roc_auc_score(y, p))
    assert card["gaps"]["yes"] == pytest.approx(np.ptp(right[y].groupby(loans.frame.branch).mean()))
    answers[::-1].to_csv("p.csv", index=False)
    cli(line)
    assert json.loads(Path("scores.json").read_text()) == card  # The ids put them back in order.


def test_end_holds_people_out_together_and_claims_nothing_on_random_labels(cli):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    X = rng.normal(size=(60, 12))[who] + rng.normal(size=(600, 12)) * np.repeat([0.05, 1], [8, 4])
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame.assign(person=who, y=rng.choice(["yes", "no"], 60)[who]).to_csv("d.csv", index=False)
    cli("fit d.csv --target y --fold-by person --method end --out model --scores s.csv")
    overall = pd.read_csv("s.csv").iloc[0]
    assert overall["count"] == 600 and overall.low < 0.5 < overall.high


@pytest.mark.parametrize("option", ["--learner trees", "--cue off", "--trust-labels"])
def test_an_option_of_another_method_is_refused(option, cli, loans):
    said = cli(f"fit loans.csv --target repaid --method end {option} --out model", status=1)
    assert f"{option.split()[0]} is for the method robust" in said.err
