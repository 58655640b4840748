"""Tables, figures and the summary, from runs.csv alone."""

import json
from pathlib import Path

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.study.reporting import end_tables, leaderboard
from endebias.study.reporting.names import (
    ABLATION,
    PAPER_METHODS,
    colour,
    dataset_name,
    table1_methods,
)
from endebias.study.reporting.run_figures import accuracy_curves, plot_accuracy, plot_chosen_sets
from stages.common import param, results_folder, run


def write_summary(runs: pd.DataFrame, path: Path) -> None:
    """`dvc metrics diff` matches on keys, so the usual methods always have one, null if not run."""
    by_method = runs.groupby("method", sort=False)
    means = by_method[["worst_group_accuracy", "accuracy"]].mean().round(4)
    methods = list(dict.fromkeys([*PAPER_METHODS, "robust", *means.index]))
    repeats = by_method.worst_group_accuracy.count().reindex(methods, fill_value=0)
    write_text(path, means.reindex(methods).assign(repeats=repeats).to_json(indent=2) + "\n")


def main() -> None:
    metrics, plots = results_folder("metrics"), results_folder("plots")
    runs, noise = pd.read_csv(metrics / "runs.csv"), param("noise", float)
    datasets = json.loads((metrics / "datasets.json").read_text())
    captions = {name: about["caption"] for name, about in datasets.items()}
    main_data = {name: datasets[name] for name in param("profile.datasets", list[str])}
    published1, published3 = (pd.read_csv(f"published/end_table{n}.csv") for n in (1, 3))

    # The paper's protocol: even flips, and selection on clean validation labels and groups.
    paper = runs[runs.dataset.isin(main_data) & (runs.selection == "groups")]
    at_noise = paper[(paper.noise - noise).abs() < 1e-6]
    end_tables.table1(paper, published1, main_data, metrics / "end_table1")
    end_tables.write_gaps(paper, main_data, metrics / "gaps_to_erm.md")
    end_tables.table3(at_noise, published3, main_data, metrics / "end_table3")

    ablations = set(ABLATION) - set(PAPER_METHODS)
    first = at_noise[(at_noise.dataset == next(iter(main_data))) & ~at_noise.method.isin(ablations)]
    write_summary(first, metrics / "summary.json")
    board = leaderboard.standings(runs[~runs.method.isin(ablations)], datasets)
    leaderboard.write_leaderboard(board, captions, metrics / "leaderboard.md")

    curves, privileged = accuracy_curves(paper), set(board.method[board.privileges != ""])
    leaders = leaderboard.chosen_methods(paper[~paper.method.isin(ablations)])
    plot_accuracy(curves[curves.method.isin(leaders)], captions, plots / "leaderboard", privileged)
    curves = curves[curves.method.isin(table1_methods(curves.method))]
    write_csv(curves.assign(colour=curves.method.map(colour)), plots / "worst_group_accuracy.csv")
    same_data = published1.dataset.isin(about["published_as"] for about in main_data.values())
    theirs = published1[same_data].rename(columns={"worst_group_std": "deviation"})
    theirs["dataset"] = theirs.dataset.map(lambda name: f"{dataset_name(name)}, as published")
    captions |= {title: title for title in theirs.dataset}
    plot_accuracy(pd.concat([curves, theirs]), captions, plots / "worst_group_accuracy", privileged)
    plot_chosen_sets(paper, captions, plots / "chosen_sets")


if __name__ == "__main__":
    run(main)
