"""Measure the intervals that `evaluate` gives from a checked sample."""

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt
from threadpoolctl import threadpool_limits

from endebias.core.files import atomic_folder
from endebias.core.seeds import derive
from endebias.study.benchmark.cases import Pool
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.true_scores import trials, write_tables
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell


def main() -> None:
    benchmark, seed = param("profile.real", Benchmark), param("seed", NonNegativeInt)
    settings, runs = benchmark.true_scores, []
    names = [name for name in benchmark.datasets if name in settings.datasets]
    cells = {name: Cell(name) for name in names if (Cell(name).prepared / "features.npy").exists()}
    out = results_folder("metrics") / "true_scores"
    if not cells:
        print("Skipped true_scores, as none of its data sets was supplied.")
        out.mkdir(parents=True, exist_ok=True)
        return
    with atomic_folder(out) as folder, threadpool_limits(1):
        provenance.gather(folder / "provenance.json", [], "seed", "profile.real.true_scores")
        for name, cell in cells.items():
            rng = np.random.default_rng(derive(seed, "true scores", name))
            lines = trials(Pool.read(cell.prepared), settings, rng)
            runs.append(pd.DataFrame(lines).assign(dataset=name))
        embedded = [name for name, cell in cells.items() if cell.about().embedded]
        note = f"Inputs come from frozen networks in {', '.join(embedded)}." * bool(embedded)
        write_tables(pd.concat(runs), settings, note, folder)


if __name__ == "__main__":
    run(main)
