"""Train all repeats and trials of a method that needs one stage."""

from endebias.core import plugins
from endebias.core.files import atomic_folder
from endebias.core.settings import trials
from endebias.training.runs import all_members, run_method
from stages.common import run
from stages.common.cell import Cell
from stages.common.training import cell_task


def main(data: str, rate: str, name: str) -> None:
    cell, method = Cell(data, rate), plugins.load("methods", name)
    grid = trials(method.Settings, data, cell.section("training"), cell.section(name))
    with cell_task(cell, name, grid) as task, atomic_folder(cell.path(name, "run")) as folder:
        run_method(method.fit, task, all_members(task, grid), cell.truth(), folder)


if __name__ == "__main__":
    run(main)
