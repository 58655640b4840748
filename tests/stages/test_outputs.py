import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from endebias.core.data import Truth
from tests.stages.checkout import Checkout

pytestmark = pytest.mark.xdist_group("cold")


def test_runs_follow_from_the_stored_predictions(cold):
    runs = pd.read_csv(cold.path / "metrics/quick/runs.csv")
    assert len(runs) == (2 * 2 + 1) * 2 * 2  # (rates × methods + ablation) × repeats × rules
    truth = Truth.read(cold.path / "data/quick/classification/colored_mnist/features/prepared")
    for run in runs.itertuples():
        stem = cold.path / f"data/quick/evaluation/colored_mnist-{run.noise}-{run.method}"
        test, curve = (pd.read_csv(f"{stem}-{part}.csv") for part in ("test", "validation"))
        answers, true = test[f"{run.selection}_repeat{run.repeat}"], truth[test.row.to_numpy()]
        worst = min(
            accuracy_score(true.target, answers, sample_weight=true.group == g) for g in range(4)
        )
        assert run.worst_group_accuracy == pytest.approx(worst, abs=1e-5)
        best = curve[curve.repeat == run.repeat][run.selection].max()
        assert run.validation_score == pytest.approx(best, abs=1e-4)


def test_the_summary_and_tables_are_means_of_the_runs(cold):
    metrics = cold.path / "metrics/quick"
    cell = "method == 'end' and noise == 0.2"
    runs = pd.read_csv(metrics / "runs.csv").query(f"{cell} and selection == 'groups'")
    summary = json.loads((metrics / "summary.json").read_text())["worst_group_accuracy"]
    tables = [pd.read_csv(metrics / f"end_table{n}.csv").query(cell) for n in (1, 3)]
    for value in (summary["end"], *(table.worst_group_accuracy.item() for table in tables)):
        assert value == pytest.approx(runs.worst_group_accuracy.mean(), abs=1e-4)
    assert summary["gce"] is None
    assert json.loads((metrics / "summary.json").read_text())["repeats"]["end"] == len(runs)
    assert "stand-in" in (metrics / "end_table2.md").read_text()


def test_dvc_draws_the_declared_plots(warm):
    warm.run("dvc plots show")
    assert "worst_group_accuracy" in (warm.path / "dvc_plots/index.html").read_text()


def test_a_remote_spares_a_colleague_all_training(warm, tmp_path):
    warm.run(f"dvc remote add --default shelf {tmp_path / 'shelf'}")
    warm.run("dvc push --run-cache")
    warm.commit()
    warm.run(f"git clone --quiet . {tmp_path / 'colleague'}")
    colleague = Checkout(tmp_path / "colleague")
    colleague.run("dvc pull --run-cache")
    assert not colleague.stages_run("dvc repro")
    assert colleague.read("data/**/*.safetensors") == warm.read("data/**/*.safetensors")


def test_tables_rebuild_from_git_alone(cold, warm):
    shutil.rmtree(warm.path / "data")
    for file in [*warm.path.glob("metrics/quick/end_table*"), warm.path / "metrics/quick.md"]:
        file.unlink()
    for script in ("report", "regression.report", "page"):
        warm.run(f"python -m stages.{script}")
    for pattern in ("metrics/quick/*.*", "metrics/quick.md"):
        assert warm.read(pattern) == cold.read(pattern)


def test_show_prints_table_1_and_the_pages_path(cold):
    numbers = pd.read_csv(cold.path / "metrics/quick/end_table1.csv")
    shown = cold.run("python -m stages.show")
    assert all(f"{mean:.3f} (" in shown for mean in numbers.worst_group_accuracy)
    assert shown.endswith("metrics/quick.md\n")
    assert "no results yet" in cold.run("python -m stages.show paper", fails=True)


def test_empty_scf_sets_are_a_result_and_every_table_is_made(warm):
    warm.set({"profile.tau": 1e-200, "profile.regression.tau": 1e-200})
    assert "SCF set is empty" in warm.run("dvc repro")
    metrics = warm.path / "metrics/quick"
    for table in ("end_table1", "end_table2", "end_table3", "leaderboard"):
        lines = (metrics / f"{table}.md").read_text().splitlines()[4:]
        found = {("| END" in line, "empty SCF set" in line) for line in lines}
        assert found == {(True, True), (False, False)}
    summary = json.loads((metrics / "summary.json").read_text())["worst_group_accuracy"]
    assert summary["end"] is None
    assert summary["jtt"] is not None


def test_a_collapsed_identifier_stops_end_and_is_a_result_in_an_ablation(warm):
    collapsing = {"regulariser": 0.0, "lr": 1e3, "weight_decay": 0.0, "epoch_steps": 100}
    warm.set({f"profile.identifier.{key}": value for key, value in collapsing.items()})
    stage = "python -m stages.end colored_mnist 0.2"
    assert "sure of one class" in warm.run(f"{stage} end", fails=True)
    assert "SCF set is empty" in warm.run(f"{stage} end_without_regulariser")
