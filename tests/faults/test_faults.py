"""Inputs that once went wrong, each standing for a kind of fault, with the right result."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def audited(cli):
    def run(name, target="y", options=""):
        said = cli(f"audit --target {target} --out audit {options}", INPUTS / name)
        return pd.read_csv("audit/audit.csv", keep_default_na=False), said

    return run


@pytest.fixture
def scores(cli):
    def run(train, test, options):
        said = cli(f"fit --out model {options}", INPUTS / train)
        cli("evaluate model --out scores.json", INPUTS / test)
        return json.loads(Path("scores.json").read_text()), said

    return run


def test_a_small_clean_class_is_not_accused_and_is_learnt(audited, scores):
    name = "one-percent-class/data.csv"
    assert (audited(name)[0].verdict == "mislabelled").sum() <= 2
    X = pd.read_csv(INPUTS / name)
    y = X.pop("y")
    plain = (
        (LogisticRegression(class_weight="balanced").fit(X, y).predict(X) == y).groupby(y).mean()
    )
    assert scores(name, name, "--target y")[0]["worst"]["accuracy"] > plain.min() - 0.03


def test_a_curved_boundary_is_no_wrong_label(audited, scores):
    name = "clean-ring/data.csv"
    verdicts = audited(name)[0].verdict
    assert (verdicts == "mislabelled").sum() <= 2 and (verdicts == "check").mean() < 0.05
    assert scores(name, name, "--target y")[0]["worst"]["accuracy"] > 0.97


@pytest.mark.parametrize("draw", [1, 2])
def test_labels_that_nothing_predicts_are_not_judged(draw, audited):
    rows, said = audited(f"noise-labels/draw{draw}.csv")
    assert set(rows.verdict) == {"not_judged"} and rows.p_mislabelled.between(0, 1).all()
    assert "do not predict the label" in said.err


def test_copies_do_not_vouch_for_each_other(audited):
    once, *copied = (
        audited(f"duplicates/{name}.csv", "repaid")[0].verdict.value_counts(normalize=True)
        for name in ("once", "times3", "times10")
    )
    assert once.get("mislabelled", 0) + once["check"] > 0.05
    assert all(shares.to_dict() == pytest.approx(once.to_dict()) for shares in copied)


def test_a_tiny_class_does_not_stop_the_audit_of_the_others(audited):
    rows, said = audited("small-class-stops-audit/rare6.csv", "repaid")
    assert ((rows.verdict == "not_judged") == (rows.label == "disputed")).all()
    assert rows.verdict.isin(["mislabelled", "check"]).sum() > 30
    assert "'disputed'" in said.err


def test_the_order_of_the_rows_changes_no_verdict(audited):
    def by_content(name):
        rows = audited(f"row-order/{name}")[0].drop(columns="row")
        return (
            rows.join(pd.read_csv(INPUTS / "row-order" / name)).sort_values(["x0", "x1"]).to_numpy()
        )

    assert (by_content("data.csv") == by_content("sorted.csv")).all()


def test_a_leak_and_a_numeric_identifier_are_named(audited):
    said = audited("leak/leak.csv", "repaid")[1].err
    assert "'closed' gives the label away" in said and "'account' is used as a number" in said


def test_one_wild_value_costs_nothing(scores):
    clean = scores("one-outlier/base.csv", "one-outlier/test.csv", "--target repaid")[0]
    card, said = scores("one-outlier/out.csv", "one-outlier/test.csv", "--target repaid")
    assert card["all"]["accuracy"] > clean["all"]["accuracy"] - 0.02
    assert "99999999 in line " in said.err


@pytest.mark.parametrize("factor", [1, 1e-5], ids=["cents", "thousands"])
def test_a_change_of_units_is_announced(factor, cli):
    cli("fit --target repaid --out model", INPUTS / "constant-prediction/base.csv")
    assert not cli("predict model --out p.csv", INPUTS / "constant-prediction/base.csv").err
    cents = pd.read_csv(INPUTS / "constant-prediction/cents.csv")
    cents.assign(income=cents.income * factor).to_csv("new.csv", index=False)
    assert (
        "'income' is far outside its training range" in cli("predict model new.csv --out p.csv").err
    )


def test_several_groups_combine(scores):
    card, said = scores(
        "repeated-group/g.csv", "repeated-group/g.csv", "--target repaid --group region --group sex"
    )
    assert "Used as category" not in said.out
    assert "North & f" in {line["group"] for line in card["groups"]}


def test_na_is_a_class_among_codes_and_users_can_say_what_is_missing(audited, cli):
    assert audited("na-label/na.csv", "region")[0].label.value_counts()["NA"] == 101
    assert (audited("na-label/na.csv", "region", "--missing EU")[0].label != "EU").all()
    text = (INPUTS / "na-label/na.csv").read_text().replace("yes", "null")
    Path("null.csv").write_text(text)
    assert "--missing" in cli("fit null.csv --target repaid --out model", status=1).err
    assert "'no', 'null'" in cli("fit null.csv --target repaid --out model --missing", "").out


def test_several_labels_in_a_cell_are_refused(cli):
    said = cli("fit --target tags --out model", INPUTS / "multi-label/multi.csv", status=1).err
    assert "holds several labels" in said


@pytest.mark.parametrize("kind", ["float01", "low16"])
def test_deep_images_are_not_black(kind, scores):
    folder = f"black-images/{kind}"
    assert scores(folder, folder, "--backbone timm/resnet18.a1_in1k")[0]["all"]["accuracy"] == 1


@pytest.mark.parametrize("name", ["weights.safetensors", "model.json"])
def test_damage_to_a_saved_model_is_refused(name, cli):
    shutil.copy(INPUTS / "one-outlier/base.csv", "data.csv")
    cli("fit data.csv --target repaid --out model")
    content = Path("model", name).read_bytes()
    damaged = (
        content.replace(b'"mean": ', b'"mean": 1', 1) if "json" in name else content[:-8] + bytes(8)
    )
    Path("model", name).write_bytes(damaged)
    assert (
        "have changed since they were saved"
        in cli("predict model data.csv --out p.csv", status=1).err
    )
