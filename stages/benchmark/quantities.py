"""Measure RobustRegressor against robust regression and cleanlab, on real tables."""

from pathlib import Path

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt
from threadpoolctl import threadpool_limits

from endebias.core.csv import write_csv
from endebias.core.errors import NotSupplied
from endebias.core.files import atomic_folder
from endebias.datasets import _real
from endebias.study.benchmark.quantities.contest import compete
from endebias.study.benchmark.quantities.report import write_tables
from endebias.study.benchmark.quantities.tables import TABLES, draws
from stages.common import in_checkout, param, provenance, results_folder, run

GROWING, SIZES = "doctor_visits", (750, 3000, 12_000)  # a table that needs no download


def locate(name: str) -> Path:
    copies = param("sources.real", str | None)
    return _real.locate(
        name, in_checkout(copies) if copies else None, in_checkout("data/downloads")
    )


def main() -> None:
    seed, rows = param("seed", NonNegativeInt), param("profile.real.training_rows", PositiveInt)
    with atomic_folder(results_folder("metrics") / "quantities") as folder, threadpool_limits(1):
        provenance.gather(folder / "provenance.json", [], "seed", "profile.real.training_rows")
        runs = []
        for name in TABLES:
            try:
                runs += [line for draw in draws(name, locate, rows, seed) for line in compete(draw)]
            except NotSupplied as error:
                print(f"Skipped {name}. {error}")
        tenfold = (
            next(d for d in draws(GROWING, locate, size, seed) if d.about["errors"] == "tenfold")
            for size in SIZES
        )
        growth = pd.DataFrame(next(compete(draw)) for draw in tenfold)[["rows", "seconds"]]
        write_csv(pd.DataFrame(runs), folder / "runs.csv")
        write_tables(pd.DataFrame(runs), growth, folder)


if __name__ == "__main__":
    run(main)
