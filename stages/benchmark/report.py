"""Gather the benchmark's one table of runs, and write its reports."""

import json

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.study.benchmark.reports import figure, tables
from endebias.study.benchmark.reports.results import Results
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.worlds import WORLDS
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell


def main() -> None:
    settings = param("profile.real", Benchmark)
    folders = {
        data: results_folder("data") / "benchmark" / data for data in (*settings.datasets, WORLDS)
    }
    ran = {data: folder for data, folder in folders.items() if (folder / "runs.csv").exists()}
    if not ran:
        raise EndebiasError("No data set of the benchmark was supplied. See docs/data.md.")
    runs = pd.concat(
        [pd.read_csv(folder / "runs.csv") for folder in ran.values()], ignore_index=True
    )
    results = Results.of(runs.round(4), settings.designed_on)
    sources = {
        data: Cell(data).about().inputs if data in ran else "not supplied, and skipped"
        for data in settings.datasets
    }

    with atomic_folder(results_folder("metrics") / "benchmark") as folder:
        write_csv(results.runs, folder / "runs.csv")
        tables.write_tables(results, sources, folder)
        (folder / "summary.json").write_text(json.dumps(tables.summary(results), indent=1) + "\n")
        provenance.gather(folder / "provenance.json", ran.values(), "seed", "profile.real")
    with atomic_folder(results_folder("plots") / "benchmark") as folder:
        figure.plot_gaps(results, folder / "gaps")


if __name__ == "__main__":
    run(main)
