"""The real-world benchmark, on miniatures."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from endebias.datasets import _real
from endebias.study.real import standings
from tests.stages.checkout import PROFILES, Checkout


def test_a_supplied_set_is_scored_and_another_is_skipped(tmp_path):
    rng = np.random.default_rng(0)
    y, sex = rng.integers(2, size=900), rng.choice(["f", "m"], 900, p=[0.3, 0.7])
    (copy := tmp_path / "real/german_credit").mkdir(parents=True)
    pd.DataFrame({"label": y, "sex": sex, "x": rng.normal(3 * y)}).to_csv(
        copy / "data.csv.gz", index=False
    )
    settings = {
        "profile": PROFILES["real"] | {"real": dict(PROFILES["real"]["real"])},
        "sources.real": str(copy.parent),
    }
    small = {"profile.real.datasets": ["german_credit", "cebab"], "profile.real.repeats": 2}
    checkout = Checkout.new(tmp_path / "checkout", settings | small)
    assert "Skipped cebab" in checkout.run("dvc repro real_report")
    assert "colored_mnist" not in checkout.run("dvc stage list --name-only")

    runs = pd.read_csv(checkout.path / "metrics/real/benchmark/runs.csv")
    noise = runs.groupby("case").noise.mean().to_dict()
    assert noise == pytest.approx(
        {"as given": 0, "flipped evenly": 0.2, "flipped by group": 0.16}, abs=0.04
    )
    assert runs.groupby("method").balanced.mean().min() > 0.8
    assert set(runs.privileges[runs.method.str.startswith("ceiling")]) == {"attribute true_labels"}
    assert (
        "cebab: not supplied"
        in (checkout.path / "metrics/real/benchmark/leaderboard.md").read_text()
    )


@pytest.mark.parametrize(
    ("ours", "outcome"), [([7, 7.1, 7.2], "win"), ([3, 9, 9], "tie"), ([5, 5.1, 5.2], "loss")]
)
def test_a_case_is_decided_by_the_paired_interval_against_the_best_peer(ours, outcome):
    scores = {"robust": ours, "class_balanced logistic": [1, 1, 1], "cleanlab logistic": [6, 6, 6]}
    runs = pd.DataFrame(scores).rename_axis("repeat").reset_index()
    runs = runs.melt("repeat", var_name="method", value_name="worst_group").assign(
        dataset="d", case="c", part="p"
    )
    results = {line["match"]: line for line in standings.contests(runs)}
    line = results["No attribute, against every peer"]
    assert (line["best_peer"], line["outcome"]) == ("cleanlab logistic", outcome)


def test_an_upstream_file_is_put_in_the_benchmarks_layout(tmp_path, monkeypatch):
    (path := tmp_path / "bank_marketing/upstream.csv").parent.mkdir()
    path.write_text("age,duration,y\n24,9,no\n60,9,yes\n")
    entry = _real.Upstream(
        "",
        hashlib.sha256(path.read_bytes()).hexdigest(),
        "y",
        _real.UPSTREAM["bank_marketing"].tidy,
    )
    monkeypatch.setitem(_real.UPSTREAM, "bank_marketing", entry)
    table = pd.read_csv(_real.locate("bank_marketing", None, tmp_path))
    assert table.to_dict("list") == {
        "age": [24, 60],
        "label": ["no", "yes"],
        "age_group": ["under25_or_over60", "25-60"],
    }
