"""Train END's final model on the training set plus copies of each non-empty SCF set."""

from functools import partial

import numpy as np

from endebias.core.files import atomic_folder
from endebias.end import steps
from endebias.study.common.trials import trials
from endebias.study.runs.run import all_members, run_method
from stages.common import provenance, run
from stages.common.cell import Cell
from stages.common.training import cell_task


def main(scenario: str, rate: str, variant: str) -> None:
    cell = Cell(scenario, rate)
    files = [
        cell.path(variant, "select/sets", f"repeat{r}.npz")
        for r in range(len(cell.observed().labels))
    ]
    taus = np.load(files[0])["taus"].tolist()
    sets = {
        (repeat, tau): chosen
        for repeat, file in enumerate(files)
        for tau, chosen in zip(taus, np.load(file)["sets"], strict=True)
    }
    grid = trials(
        steps.Settings, cell.data, cell.section("training"), cell.section("end"), {"tau": taus}
    )
    output = cell.path(variant, "run")
    with cell_task(cell, variant, grid, *files) as task, atomic_folder(output) as folder:
        provenance.record(folder)
        members = all_members(task, grid)
        empty = [m for m in members if not sets[m.repeat, m.settings.tau].any()]
        fit = partial(steps.debias, sets=sets)
        run_method(fit, task, members, cell.truth(), folder, cell.about().too_small, skipped=empty)


if __name__ == "__main__":
    run(main)
