"""Tables, figures and the summary, from runs.csv alone."""

import json
from pathlib import Path

import pandas as pd

from endebias.core.files import write_text
from endebias.reporting import end_tables, leaderboard
from endebias.reporting.names import ABLATION, PAPER_METHODS
from endebias.reporting.run_figures import plot_accuracy, plot_chosen_sets
from endebias.reporting.tables import write_csv
from stages.common import param, results_folder, run

HEADLINE = [*PAPER_METHODS, "robust"]


def write_summary(runs: pd.DataFrame, path: Path) -> None:
    """Fixed keys, because `dvc metrics diff` matches on them; a method not run is null."""
    means = runs.groupby("method")[["worst_group_accuracy", "accuracy"]].mean().reindex(HEADLINE)
    write_text(path, means.round(4).to_json(indent=2) + "\n")


def main() -> None:
    metrics, plots = results_folder("metrics"), results_folder("plots")
    runs, noise = pd.read_csv(metrics / "runs.csv"), param("noise", float)
    datasets = json.loads((metrics / "datasets.json").read_text())
    captions = {name: about["caption"] for name, about in datasets.items()}
    main_data = param("profile.datasets", list[str])

    paper = runs[runs.dataset.isin(main_data) & (runs.selection == "groups")]
    at_noise = paper[(paper.noise - noise).abs() < 1e-6]
    end_tables.table1(
        paper, pd.read_csv("published/end_table1.csv"), datasets, metrics / "end_table1"
    )
    end_tables.table3(
        at_noise, pd.read_csv("published/end_table3.csv"), datasets, metrics / "end_table3"
    )
    write_summary(at_noise[at_noise.dataset == main_data[0]], metrics / "summary.json")

    cells = paper[paper.method.isin(HEADLINE)].groupby(["dataset", "method", "noise"], sort=False)
    curves = cells.worst_group_accuracy.agg(
        worst_group_accuracy="mean", deviation="std"
    ).reset_index()
    write_csv(curves, plots / "worst_group_accuracy.csv")
    plot_accuracy(curves, captions, plots / "worst_group_accuracy")
    plot_chosen_sets(paper, captions, plots / "chosen_sets")

    board = leaderboard.standings(runs[~runs.method.isin(set(ABLATION) - set(PAPER_METHODS))])
    leaderboard.write_leaderboard(board, captions, metrics / "leaderboard")
    leaderboard.plot_leaderboard(board, captions, plots / "leaderboard")


if __name__ == "__main__":
    run(main)
