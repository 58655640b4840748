"""Train the 2-D experiment's networks at one setting."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from endebias.core.files import atomic_folder
from endebias.core.seeds import derive
from endebias.end.scf import Gamma
from endebias.study.toys.plane import GRID, Experiment, Model
from endebias.study.toys.settings import Plane
from stages.common import param, provenance, results_folder, run
from stages.common.training import checkpoints, start_torch


def study(experiment: Experiment, first: bool) -> tuple[dict[str, Any], list[dict]]:
    """Later seeds train only the identifier with the regulariser."""
    setting, points = experiment.setting, experiment.points
    arrays, rows, sets = vars(points) | {"grid": GRID}, [], {}
    for key, weight in [("with", setting.regulariser), ("without", 0.0)][: 1 + first]:
        entropy, arrays[f"regions_{key}"] = experiment.identify(weight)
        arrays[f"entropy_{key}"] = entropy
        sets[key] = chosen = entropy > Gamma.fit(entropy).cutoff(setting.tau)
        rows.append(
            {
                "model": f"identifier {key} regulariser",
                "set_size": chosen.sum(),
                "minority_found": chosen[points.minority].mean(),
                "flipped_in_set": (points.observed != points.true)[chosen].sum(),
            }
        )
    finals: dict[str, Callable[[], Model]] = {
        "erm": experiment.erm,
        "jtt": experiment.jtt,
        "end": lambda: experiment.debias("end", sets["with"]),
    }
    for method in setting.final_models if first else ():
        model = finals[method]()
        arrays[f"regions_{method}"] = model.regions
        rows.append({"model": method, "worst_group_accuracy": model.worst_group_accuracy})
    return arrays, rows


def main(name: str) -> None:
    seed, setting = param("seed", NonNegativeInt), param(f"two_d.{name}", Plane)
    device, output, table = start_torch(), results_folder("data") / "two_d" / name, []
    with checkpoints(setting) as saved, atomic_folder(output) as folder:
        provenance.record(folder)
        for draw in range(setting.seeds):
            experiment = Experiment(setting, derive(seed, "two_d", draw), device, saved)
            arrays, rows = study(experiment, first=draw == 0)
            table += [{"setting": name, "seed": draw} | row for row in rows]
            if draw == 0:
                np.savez(folder / "first_seed.npz", **arrays)
        pd.DataFrame(table).to_csv(folder / "results.csv", index=False)


if __name__ == "__main__":
    run(main)
