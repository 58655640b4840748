"""Train all repeats and trials of a method that needs one stage."""

from endebias.core.files import atomic_folder
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from endebias.study.runs.run import all_members, run_method
from stages.common import provenance, run
from stages.common.cell import Cell
from stages.common.training import cell_task


def main(scenario: str, rate: str, name: str) -> None:
    cell, method = Cell(scenario, rate), plugins.load("methods", name)
    grid = trials(method.Settings, cell.data, cell.section("training"), cell.section(name))
    with cell_task(cell, name, grid) as task, atomic_folder(cell.path(name, "run")) as folder:
        provenance.record(folder, method.__name__)
        run_method(
            method.fit, task, all_members(task, grid), cell.truth(), folder, cell.about().too_small
        )


if __name__ == "__main__":
    run(main)
