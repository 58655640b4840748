"""Tables, figures and the summary, from runs.csv alone."""

import json
from pathlib import Path

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.study.reporting import end_tables, leaderboard
from endebias.study.reporting.names import ABLATION, HEADLINE, PAPER_METHODS
from endebias.study.reporting.run_figures import plot_accuracy, plot_chosen_sets
from stages.common import param, results_folder, run


def write_summary(runs: pd.DataFrame, path: Path) -> None:
    """`dvc metrics diff` matches on keys, so the usual methods always have one, null if not run."""
    means = runs.groupby("method", sort=False)[["worst_group_accuracy", "accuracy"]].mean()
    methods = dict.fromkeys([*HEADLINE, *means.index])
    write_text(path, means.reindex(methods).round(4).to_json(indent=2) + "\n")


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

    runs = runs[~runs.method.isin(set(ABLATION) - set(PAPER_METHODS))]
    paper, at_noise = (part[part.index.isin(runs.index)] for part in (paper, at_noise))
    write_summary(at_noise[at_noise.dataset == main_data[0]], metrics / "summary.json")
    cells = paper.groupby(["dataset", "method", "noise"], sort=False)
    curves = cells.worst_group_accuracy.agg(
        worst_group_accuracy="mean", deviation="std"
    ).reset_index()
    write_csv(curves, plots / "worst_group_accuracy.csv")
    plot_accuracy(curves, captions, plots / "worst_group_accuracy")
    plot_chosen_sets(paper, captions, plots / "chosen_sets")

    board = leaderboard.standings(runs, datasets)
    leaderboard.write_leaderboard(board, captions, metrics / "leaderboard")
    leaderboard.plot_leaderboard(board, captions, plots / "leaderboard")


if __name__ == "__main__":
    run(main)
