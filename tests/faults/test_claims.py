"""Inputs on which the classifier once claimed what was not so, with the right result."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from endebias import RobustClassifier, audit

INPUTS = Path(__file__).parent / "inputs"


def read(name):
    X = pd.read_csv(INPUTS / name)
    return X, X.pop("y")


def suspects(cli, name, options=""):
    said = cli(f"audit --target y --out audit {options}", INPUTS / name)
    return pd.read_csv("audit/audit.csv").verdict.isin(["mislabelled", "check"]), said


def test_no_noise_is_invented_in_the_expected_counts(cli):
    said = cli("fit --target y --out model", INPUTS / "invented-noise/train.csv")
    cli("predict model --shares real --out p.csv", INPUTS / "invented-noise/test.csv")
    plain = LogisticRegression().fit(*read("invented-noise/train.csv"))
    expected = plain.predict_proba(read("invented-noise/test.csv")[0])[:, 1].sum()
    assert pd.read_csv("p.csv").p_yes.sum() == pytest.approx(expected, rel=0.03)
    assert "How many labels are wrong is not known" in said.out


@pytest.mark.parametrize("options", ["--id person", "--fold-by person", "--ignore person"])
def test_new_people_bear_out_the_claim(options, cli):
    train, test = (INPUTS / f"repeated-people/{part}.csv" for part in ("train", "test"))
    cli(f"fit --target y --out model --scores claim.json {options}", train)
    cli("evaluate model --out new.json", test)
    claim, new = (json.loads(Path(name).read_text()) for name in ("claim.json", "new.json"))
    assert claim.keys() == new.keys() - {"people"} and claim["all"].keys() == new["all"].keys()
    assert claim["all"]["low"] < new["all"]["high"] and claim["all"]["accuracy"] < 0.7
    # 1,600 independent rows would give half that width.
    assert claim["all"]["high"] - claim["all"]["low"] > 0.07


def test_rare_cells_are_not_relabelled_away():
    (X, y), (new, truth) = read("erased-cell/train.csv"), read("erased-cell/test.csv")
    site, cells = X.pop("site"), [new.pop("site"), truth]
    with pytest.warns(UserWarning, match="within the groups"):
        model = RobustClassifier(random_state=0, estimator="auto").fit(X, y, site)
    weights = len(y) / 4 / y.groupby([site, y]).transform("size")
    plain = LogisticRegression().fit(X, y, weights)
    ours, theirs = ((m.predict(new) == truth).groupby(cells).mean().min() for m in (model, plain))
    assert ours > theirs - 0.03
    assert model.held_out_.high.max() < 0.6


def test_a_site_with_inverted_labels_is_named(cli):
    said = suspects(cli, "inverted-site/data.csv", "--group site")[1]
    assert "The labels in 'site = D' oppose" in said.err


@pytest.mark.parametrize("draw", range(4))
@pytest.mark.parametrize("turn", [0, np.pi / 4], ids=["one column", "two columns"])
def test_the_only_predictor_is_no_cue(draw, turn):
    rng = np.random.default_rng(draw)
    truth, X = rng.integers(2, size=3000), rng.normal(size=(3000, 10))
    X[:, :2] += 3 * np.outer(truth, [np.cos(turn), np.sin(turn)])
    model = RobustClassifier(random_state=draw, cue="accept").fit(
        X, truth ^ (rng.random(3000) < 0.1)
    )
    assert (model.cue_found_, model.cue_column_) == (False, None)
    assert model.score(X, truth) > 0.91


@pytest.mark.parametrize("name", ["last-digit", "extra-column"])
def test_near_copies_do_not_vouch_for_each_other(name, cli):
    exact, near = (suspects(cli, f"near-duplicates/{each}.csv")[0] for each in ("exact", name))
    assert (exact & near).sum() >= 70


def test_a_second_label_that_only_repeats_the_first_is_no_evidence(cli):
    alone = suspects(cli, "agreeing-second-label/data.csv", "--ignore y2")[0]
    both, said = suspects(cli, "agreeing-second-label/data.csv", "--labels y2")
    assert both.equals(alone) and alone.sum() > 30
    assert "hardly ever disagree" in said.err


@pytest.mark.parametrize("marker", [0, np.nan], ids=["a zero", "a gap"])
def test_an_amount_that_only_one_class_has_is_a_leak(marker, caplog):
    X = pd.read_csv(INPUTS / "leak-unnoticed/data.csv").drop(columns="closed")
    y = X.pop("repaid")
    result = audit(X.assign(paid_back=X.paid_back.replace(0, marker)), y, estimator=None)
    assert "'paid_back' gives the label away" in caplog.text
    plain, robust = result.held_out.estimate["as given", :, "worst_group"]
    assert robust > plain - 0.02
