"""Draw the 2-D experiment, and copy its numbers into git."""

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import atomic_folder
from endebias.study.toys.figures import plot_final_models, plot_identifiers
from endebias.study.toys.settings import Plane
from stages.common import param, provenance, results_folder, run


def main() -> None:
    names, stored = param("profile.two_d", list[str]), results_folder("data") / "two_d"
    results = pd.concat(pd.read_csv(stored / name / "results.csv") for name in names)
    write_csv(results, results_folder("metrics") / "two_d.csv")
    record = results_folder("metrics") / "two_d_provenance.json"
    keys = (f"two_d.{name}" for name in names)
    provenance.gather(record, [stored / name for name in names], "seed", *keys)
    with atomic_folder(results_folder("plots") / "two_d") as plots:
        for name in names:
            setting = param(f"two_d.{name}", Plane)
            arrays, title = np.load(stored / name / "first_seed.npz"), setting.describe()
            plot_identifiers(arrays, setting.tau, title, plots / f"{name}_identifier")
            if setting.final_models:
                stem = plots / f"{name}_final_models"
                plot_final_models(arrays, setting.final_models, title, stem)


if __name__ == "__main__":
    run(main)
