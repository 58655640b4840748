"""Comparing, sweeping and listing the experiments of a pipeline whose scores are a formula."""

import pandas as pd
import pytest
import yaml

from stages import common, compare, experiments, sweep
from stages.common.history import flat
from tests.stages.toy import toy

SCORE = """
import json, os, yaml
params = yaml.safe_load(open("params.yaml"))
tau, seed = params["profile"]["tau"], params["seed"]
os.makedirs("metrics/toy", exist_ok=True)
with open("metrics/toy/runs.csv", "w") as file:
    print("dataset,method,noise,repeat,worst_group_accuracy", file=file)
    for repeat in range(3):
        print(f"birds,erm,0.2,{repeat},{0.5 + repeat / 10}", file=file)
        print(f"birds,mine,0.2,{repeat},{tau + seed / 10 + repeat / 10}", file=file)
json.dump({"params": params}, open("metrics/toy/provenance.json", "w"))
"""
STAGES = {
    "score": {
        "cmd": "python -m score",
        "params": ["seed", "profile"],
        "outs": [{"metrics/toy": {"cache": False}}],
    },
    "other": {"cmd": "python -m platform"},
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    checkout = toy(tmp_path_factory.mktemp("lab"), STAGES, profile={"name": "toy", "tau": 0.1})
    (checkout.path / "score.py").write_text(SCORE)
    checkout.run("python score.py")
    checkout.commit()
    checkout.run("dvc exp run --temp --name short -S profile.tau=0.9 other")
    checkout.run("dvc exp run --name low -S profile.tau=0.2 score")
    checkout.run("dvc exp run --name high -S profile.tau=0.4 score")
    checkout.run("dvc exp run --name reseeded -S seed=1 score")
    return checkout


@pytest.fixture
def say(lab, monkeypatch, capsys):
    def run(script, *words):
        script.main(*words)
        return " ".join(capsys.readouterr().out.split())

    monkeypatch.chdir(lab.path)
    common.all_params.cache_clear()
    yield run
    common.all_params.cache_clear()


def test_one_method_is_compared_across_experiments_and_commits(say):
    said = say(compare, "mine@high", "mine@HEAD")
    assert "profile.tau: 0.4 against 0.1" in said
    assert "0.500 0.200 +0.300 +0.300 to +0.300 3 paired" in said
    assert "3 and 3 not paired: no seed and repeat in common" in say(compare, "mine", "erm@low")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mien", "erm"], "Did you mean 'mine'"),
        (["mine@never", "erm"], "never is no commit or finished experiment"),
        (["mine@HEAD~", "erm"], "no runs of toy in HEAD~"),
        (["mine", "erm", "--metric", "f1"], "Unknown metric 'f1'"),
    ],
)
def test_what_cannot_be_compared_is_named(say, words, message):
    with pytest.raises(ValueError, match=message):
        say(compare, *words)


def test_a_sweep_of_tau_pools_only_the_seeds(say, lab):
    assert "Left out short: its runs.csv was not made at its profile.tau" in say(sweep)
    table = pd.read_csv("metrics/toy/sweep.csv").query("method == 'mine'")
    columns = ["profile.tau", "worst_group_accuracy", "seeds", "runs"]
    assert table[columns].to_numpy().tolist() == [[0.2, 0.3, 1, 3], [0.4, 0.55, 2, 6]]
    assert (lab.path / "plots/toy/sweep.png").exists()


def test_the_list_shows_a_users_method_its_repeats_and_what_was_varied(say):
    said = say(experiments)
    assert "experiment noise seed profile.tau erm mine -" in said
    assert "low 0.2 0 0.2 0.600 (3) 0.300 (3)" in said


def test_a_small_number_that_dvc_wrote_is_still_a_number():
    params = yaml.safe_load("a: {lr: 1e-05, grid: [5e-05, 0.1], name: e5}")
    assert flat(params) == {"a.lr": 0.00001, "a.grid": [0.00005, 0.1], "a.name": "e5"}
