"""Train END's identifier in one case of the mechanism study, and say what its SCF sets hold."""

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import atomic_folder
from endebias.end import steps
from endebias.study.common.trials import trials
from endebias.study.mechanism import Mechanism, head_only, trace
from stages import labels
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell
from stages.common.training import checkpoints, watched_task


def main(name: str) -> None:
    case = {case.name: case for case in param("profile.mechanism", Mechanism).cases}[name]
    cell = Cell(case.data, str(case.noise))
    sections = cell.section("training"), cell.section("identifier"), case.identifier
    [settings], about = trials(steps.Identifier, cell.data, *sections), cell.about()
    described = {
        "case": name,
        "data": case.data,
        "caption": about.caption,
        "noise": case.noise,
        "trains": "head" if case.head_only else about.first_block or "all",
        **settings.model_dump(include={"loss", "lr", "weight_decay", "temperature", "regulariser"}),
    }
    output = results_folder("data") / "mechanism" / name
    with checkpoints(case, settings, about) as saved, atomic_folder(output) as folder:
        provenance.record(folder)
        task = watched_task(cell, labels.observed(cell), saved, identifies=True)
        task = head_only(task) if case.head_only else task
        rows = pd.DataFrame(trace(task, settings, cell.truth()))
        write_csv(pd.DataFrame(described, rows.index).join(rows), folder / "sets.csv")


if __name__ == "__main__":
    run(main)
