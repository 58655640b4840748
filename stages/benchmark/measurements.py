"""Plant wrong labels and noisy inputs in the benchmark's tables, and compare the corrections."""

import pandas as pd
from pydantic import NonNegativeInt
from threadpoolctl import threadpool_limits

from endebias.core.csv import write_csv
from endebias.core.files import atomic_folder
from endebias.study.benchmark.cases import Pool
from endebias.study.benchmark.contest import Contestant
from endebias.study.benchmark.measurements import OURS, PLAIN, runs, write_tables
from endebias.study.benchmark.settings import Benchmark
from stages.benchmark.contest import ANSWERS
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell


def main() -> None:
    settings, seed = param("profile.real", Benchmark), param("seed", NonNegativeInt)
    supplied = [c for c in map(Cell, settings.datasets) if (c.prepared / "features.npy").exists()]
    code = [module for name in (PLAIN, OURS) for module in Contestant.named(name).modules]
    with atomic_folder(results_folder("metrics") / "measurements") as folder, threadpool_limits(1):
        provenance.gather(folder / "provenance.json", [], "seed", "profile.real", also=code)
        lines = pd.DataFrame(
            line
            for cell in supplied
            if not cell.about().embedded
            for line in runs(Pool.read(cell.prepared), cell.data, settings, seed, ANSWERS)
        )
        if lines.empty:
            print("No supplied table has a continuous column in which to plant an error.")
        else:
            write_csv(lines.round(4), folder / "runs.csv")
            write_tables(lines, settings, folder)


if __name__ == "__main__":
    run(main)
