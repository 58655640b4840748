"""Gather the benchmark's one table of runs, and write its reports."""

import json

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.study.benchmark.reports import figure, tables
from endebias.study.benchmark.reports.results import Results
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.standings import DRAW
from stages.common import param, provenance, results_folder, run


def main() -> None:
    settings = param("profile.real", Benchmark)
    folders = {data: results_folder("data") / "benchmark" / data for data in settings.datasets}
    ran = [folder for folder in folders.values() if (folder / "runs.csv").exists()]
    if not ran:
        raise EndebiasError("No data set of the benchmark was supplied. See docs/data.md.")
    runs = pd.concat([pd.read_csv(folder / "runs.csv") for folder in ran], ignore_index=True)
    runs = runs.drop_duplicates([*DRAW, "study", "method", "checks"]).round(4)
    stored = map(pd.read_csv, ("stages/benchmark/release.csv", "metrics/scale.csv"))
    results = Results.of(runs, settings.designed_on, *stored)
    notes = {data: (folder / "note.txt").read_text("utf-8") for data, folder in folders.items()}

    with atomic_folder(results_folder("metrics") / "benchmark") as folder:
        write_csv(runs, folder / "runs.csv")
        tables.write_tables(results, notes, folder)
        (folder / "summary.json").write_text(json.dumps(tables.summary(results), indent=1) + "\n")
        provenance.gather(folder / "provenance.json", ran, "seed", "profile.real")
    with atomic_folder(results_folder("plots") / "benchmark") as folder:
        figure.plot_checks(results, folder / "checks")


if __name__ == "__main__":
    run(main)
