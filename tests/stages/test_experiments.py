"""Experiments that DVC runs in a copy of the checkout, on a user's file with real noise."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.stages.checkout import TINY, Checkout

OPTIONS = {"target": "rated", "truth": "true", "group": ["site", "sex"], "split": "part"}
OWN = TINY | {
    "datasets.people": {"loader": "table", "file": "data/own/people.csv", "options": OPTIONS},
    "rates": [0.2] * 4,
    "profile.datasets": ["people.symmetric"],
    "profile.harder": {"datasets": ["people"], "rates": [0.0]},
    "profile.methods": {"baselines": ["erm"], "end": [], "ablations": [], "robust": []},
}


def write_people(checkout, wrong):
    rng, row = np.random.default_rng(0), np.arange(1200)
    true = rng.integers(2, size=len(row))
    columns = {
        "x": rng.normal(3 * true),
        "true": true,
        "rated": true ^ (row % 100 < wrong),
        "site": np.where(row % 50, "town", "isle"),
        "sex": rng.choice(["f", "m"], len(row)),
        "part": np.where(row < 600, "Train", "Test"),
    }
    pd.DataFrame(columns).to_csv(checkout.path / "data/own/people.csv", index=False)


@pytest.fixture
def own(tmp_path):
    checkout = Checkout.new(tmp_path, OWN)
    write_people(checkout, wrong=10)
    return checkout


def test_a_temporary_experiment_sees_the_users_file_and_its_edits(own):
    for wrong in (10, 30):
        write_people(own, wrong)
        own.run("dvc exp run --temp report", fork=wrong == 10)  # Once as a user would.
        commit = own.run("git for-each-ref --sort=-creatordate --count=1 refs/exps/*/*/*").split()[
            0
        ]
        runs = pd.read_csv(io.StringIO(own.run(f"git show {commit}:metrics/quick/runs.csv")))
        shares = runs.groupby("dataset").wrong_labels.mean().to_dict()
        assert shares == pytest.approx({"people": wrong / 100, "people.symmetric": 0.2}, abs=0.03)

    accuracies, counts = (runs.filter(regex=rf"^group\d_{k}").to_numpy() for k in ("acc", "count"))
    assert (counts < 25).any()
    assert (
        runs.worst_group_accuracy.tolist() == np.where(counts < 25, 1, accuracies).min(1).tolist()
    )
    assert (runs.worst_by_site >= runs.worst_group_accuracy).all()
    assert runs.auc.min() > 0.5
    table = own.run(f"git show {commit}:metrics/quick/leaderboard.md")
    assert "Too few test rows to be the worst group: 0, isle & f (" in table


def test_a_queued_sweep_is_gathered(own):
    own.set({"profile.harder.datasets": []})
    own.commit()
    own.run("dvc exp run --queue -S seed=0,1 -S noise=0.2,0.3 report")
    log = own.run("dvc exp run --run-all")  # It exits with 0 even if an experiment fails.
    # A worker lingers after its last experiment, and would take the next one.
    assert any("0 active, 0 idle" in own.run("dvc queue status") for _ in range(100))
    own.run("dvc exp run --queue --name waiting -S seed=2 report")
    said = own.run("python -m stages.sweep")
    assert "Gathered 4 experiments" in said, log
    assert said.count("Left out") == said.count("Left out waiting: queued") == 1
    table = pd.read_csv(own.path / "metrics/quick/sweep.csv")
    assert table[["noise", "seeds", "runs"]].to_numpy().tolist() == [[0.2, 2, 4], [0.3, 2, 4]]
    assert (own.path / "plots/quick/sweep.png").exists()
