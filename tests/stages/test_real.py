"""The benchmark's pipeline, on miniatures."""

import hashlib
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from endebias.datasets import _real
from tests.stages.checkout import PROFILES, ROOT, Checkout


def test_a_supplied_set_is_scored_and_another_is_skipped(tmp_path):
    rng = np.random.default_rng(0)
    y, sex = rng.integers(2, size=900), rng.choice(["f", "m"], 900, p=[0.3, 0.7])
    (copy := tmp_path / "real/german_credit").mkdir(parents=True)
    table = {
        "label": y,
        "sex": sex,
        "age": rng.choice(["old", "young"], 900),
        "x": rng.normal(3 * y),
    }
    pd.DataFrame(table).to_csv(copy / "data.csv.gz", index=False)
    small = {
        "datasets": ["german_credit", "cebab", "worlds"],
        "reports": ["leaderboard"],
        "repeats": 2,
        "contestants": ["class_balanced"],
        "cases": [
            {"datasets": ["german_credit.age"], "flips": ["symmetric"], "also": ["robust"]},
            {"datasets": ["worlds"], "repeats": 1},
        ],
    }
    settings = {"profile": PROFILES["real"] | {"real": small}, "sources.real": str(copy.parent)}
    checkout = Checkout.new(tmp_path / "checkout", settings)
    shutil.copy(ROOT / "metrics/scale.csv", checkout.path / "metrics")
    assert "Skipped cebab" in checkout.run("dvc repro stages/benchmark/dvc.yaml:report")

    folder = checkout.path / "metrics/real/benchmark"
    runs = pd.read_csv(folder / "runs.csv")
    assert runs.dataset.value_counts().to_dict() == {"german_credit": 4, "worlds": 1}
    real = runs[runs.dataset == "german_credit"]
    assert real.case.str.startswith("20% symmetric, age, 54").all()
    assert real.balanced.min() > 0.85
    means = real.groupby("method").worst_group.mean()
    gaps = json.loads((folder / "summary.json").read_text())["planted flips or none"]
    assert gaps["Labels alone"] == pytest.approx(means.robust - means.class_balanced, abs=2e-4)
    assert "cebab: not supplied" in (folder / "leaderboard.md").read_text()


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
