"""Only what a change affects runs again."""

import json
import re

import pandas as pd
import pytest

from tests.stages.checkout import ROOT, kinds

pytestmark = pytest.mark.xdist_group("cold")
REPORTS = {"evaluate", "report", "figures"}
ABLATION = {"ablation"}
TABLES = "metrics/quick/*.[cmt]*"  # CSV, Markdown and LaTeX


def test_a_second_repro_only_looks_for_changes(warm):
    assert re.findall("Running stage '(.*)'", warm.run("dvc repro")) == ["fingerprint"]
    assert not warm.run("git status --porcelain")


def test_a_rate_of_table_1_reruns_only_the_ablation_and_reports(warm):
    assert kinds(warm.stages_run("dvc exp run -S noise=0.3")) == ABLATION | REPORTS
    assert set(pd.read_csv(warm.path / "metrics/quick/end_table3.csv").noise) == {0.3}
    changes = json.loads(warm.run("dvc metrics diff --json"))["metrics/quick/summary.json"]
    assert changes["worst_group_accuracy.end"]["diff"]


def test_a_new_rate_trains_only_that_rate(warm):
    warm.set({"noise": 0.25, "profile.methods.ablations": []})
    ran = warm.stages_run("dvc repro evaluate") - REPORTS
    assert kinds(ran) == {"labels", "train", "identify", "select", "debias"}
    assert all("colored_mnist-0.25" in stage for stage in ran)


def test_a_new_method_is_one_file_and_retrains_nothing_else(warm):
    methods = warm.path / "src/endebias/methods"
    (methods / "mine.py").write_text((ROOT / "tests/released/b8cd9cc/smoothing.py").read_text())
    warm.set({"profile.methods.baselines": ["jtt", "mine"], "profile.mine": {"lr": 0.1}})
    ran = warm.stages_run("dvc repro") - REPORTS
    assert ran == {"train@colored_mnist-0.2-mine", "train@colored_mnist-0.3-mine"}
    assert "mine" in (warm.path / "metrics/quick/leaderboard.md").read_text()
    assert "mine" in (warm.path / "plots/quick/worst_group_accuracy.csv").read_text()
    changes = json.loads(warm.run("dvc metrics diff --json"))["metrics/quick/summary.json"]
    assert changes["accuracy.mine"]["new"] > 0.5
    shown = warm.run("python -m stages.experiments")
    header, _, workspace, _ = (re.split(" {2,}", line) for line in shown.splitlines()[2:])
    score, repeats = workspace[header.index("mine")].split()
    assert repeats == "(2)"
    assert float(score) == pytest.approx(changes["worst_group_accuracy.mine"]["new"], abs=1e-3)


def test_editing_the_corruptions_recomputes_no_features(warm):
    with (warm.path / "src/endebias/study/corruptions.py").open("a") as module:
        module.write("edited = True\n")
    records = {"evaluate", "regression:evaluate"}
    assert kinds(warm.stale()) - records == {"labels", "regression:prepare", "toys:two_d"}


def test_editing_a_plot_retrains_nothing(warm):
    with (warm.path / "src/endebias/study/reporting/run_figures.py").open("a") as module:
        module.write("edited = True\n")
    assert kinds(warm.stale()) == {"report"}


def test_a_result_keeps_the_commit_and_code_that_trained_it(warm):
    trained_at = warm.run("git rev-parse HEAD~").strip()
    with (warm.path / "src/endebias/methods/jtt.py").open("a") as module:
        module.write("edited = True\n")
    warm.commit()
    assert warm.stages_run("dvc repro --force --single-item evaluate") == {"evaluate"}
    stages = json.loads((warm.path / "metrics/quick/provenance.json").read_text())["stages"]
    [jtt] = (stage for stage in stages if "endebias.methods.jtt" in stage["code"])
    assert jtt["commit"] == trained_at != stages[-1]["commit"]
    [line, _] = warm.run("python -m stages.outdated metrics/quick").splitlines()
    assert line == (
        "metrics/quick/provenance.json: made 2 commits ago; changed since: endebias.methods.jtt"
    )


def test_tau_reruns_selection_but_not_identification(warm):
    warm.set({"profile.tau": 0.2})
    assert kinds(warm.stale()) == {"select", "ablation"}


def test_the_seed_reruns_no_download_or_features(warm):
    warm.set({"seed": 1})
    stale = kinds(warm.stale())
    assert {"labels", "regression:train", "toys:two_d"} <= stale
    assert {"input_noise:simulate", "input_noise:images"} <= stale
    assert not [kind for kind in stale if kind.endswith(("download", "features"))]


def test_the_device_and_workers_rerun_nothing(warm):
    warm.set({"runtime.device": "cpu", "runtime.workers": 7})
    assert not warm.stale()


def test_an_edit_reruns_the_stages_that_import_it(warm):
    with (warm.path / "src/endebias/methods/jtt.py").open("a") as module:
        module.write("edited = True\n")
    assert warm.stale() == {"train@colored_mnist-0.2-jtt", "train@colored_mnist-0.3-jtt"}


def test_switching_profile_and_back_keeps_both_results(warm):
    before = warm.read(TABLES) | warm.read("params.yaml")
    warm.set({"profile.name": "other"})
    table1 = "dvc repro stages/input_noise/dvc.yaml:table1"
    assert warm.stages_run(table1) == {"input_noise:images", "input_noise:table1"}
    other = warm.read("metrics/other/*")
    warm.set({"profile.name": "quick"})
    warm.run(table1)
    assert warm.read(TABLES) | warm.read("params.yaml") == before
    assert warm.read("metrics/other/*") == other
