"""Gather this commit's experiments into one table and figure: `python -m stages.sweep`."""

import json

import dvc.api
import pandas as pd
import yaml
from dvc.repo import Repo

from endebias.core.errors import EndebiasError, unknown
from endebias.study.reporting.names import method_name, percent, with_spread
from endebias.study.reporting.run_figures import plot_accuracy
from endebias.study.reporting.tables import write_table
from stages.common import param, results_folder, run

VARIED = ("seed", "noise", "rates", "runtime")


def finished(*names: str) -> dict[str, dict]:
    """The params of each finished experiment of the active profile, by its commit."""
    # The queue may still call an experiment running when its commit is already there.
    with Repo() as repo:
        done = dict(pair for pairs in repo.experiments.ls().values() for pair in pairs)
    for row in [] if names else dvc.api.exp_show():
        if row["State"] and row["Experiment"] not in done:
            print(f"Left out {row['Experiment']}: {row['State'].lower()}. See `dvc queue status`.")
    for name in set(names) - set(done):
        raise unknown("finished experiment", name, done)
    commits = [done[name] for name in names or done]
    found = {rev: yaml.safe_load(dvc.api.read("params.yaml", rev=rev)) for rev in commits}
    return {rev: p for rev, p in found.items() if p["profile"]["name"] == param("profile.name")}


def main(*names: str) -> None:
    metrics, experiments = results_folder("metrics"), finished(*names)
    if not experiments:
        raise EndebiasError("This commit has no finished experiment of the active profile.")
    rest = [{k: v for k, v in params.items() if k not in VARIED} for params in experiments.values()]
    if any(params != rest[0] for params in rest):
        raise EndebiasError(
            "The experiments differ in more than seed and noise, so their runs cannot be pooled. "
            "Name the ones to gather: python -m stages.sweep NAME NAME ..."
        )
    parts = []
    for rev, params in experiments.items():
        with dvc.api.open((metrics / "runs.csv").as_posix(), rev=rev) as file:
            runs = pd.read_csv(file).query("selection == 'groups'")
        parts.append(runs[(runs.noise - params["noise"]).abs() < 1e-6].assign(seed=params["seed"]))
    keys = ["dataset", "method", "noise"]
    pooled = pd.concat(parts).drop_duplicates([*keys, "seed", "repeat"])
    curves = pooled.groupby(keys, as_index=False).agg(
        worst_group_accuracy=("worst_group_accuracy", "mean"),
        deviation=("worst_group_accuracy", "std"),
        seeds=("seed", "nunique"),
        runs=("seed", "size"),
    )
    datasets = json.loads(dvc.api.read((metrics / "datasets.json").as_posix(), rev=rev))
    captions = {name: about["caption"] for name, about in datasets.items()}

    shown = pd.DataFrame(
        {
            "Data": curves.dataset,
            "Method": curves.method.map(method_name),
            "Noise": curves.noise.map(percent),
            "Worst group": map(with_spread, curves.worst_group_accuracy, curves.deviation),
            "Seeds": curves.seeds,
        }
    )
    sources = " ".join(f"{name}: {captions[name]}." for name in curves.dataset.unique())
    caption = f"Worst-group test accuracy, mean ± deviation over seeds and repeats. {sources}"
    write_table(metrics / "sweep", caption, shown, curves)
    plot_accuracy(curves, captions, results_folder("plots") / "sweep")
    print(f"Gathered {len(experiments)} experiments into {metrics / 'sweep.md'}.")


if __name__ == "__main__":
    run(main)
