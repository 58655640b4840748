"""Run our method, or its peers, on every case of a benchmark data set."""

from importlib import import_module

from pydantic import NonNegativeInt

from endebias.core.files import atomic_folder
from endebias.study.real.cases import draws
from endebias.study.real.contest import run_team
from endebias.study.real.settings import Benchmark
from stages.common import param, run
from stages.common.cell import Cell


def main(data: str, team: str) -> None:
    cell, settings = Cell(data), param("profile.real", Benchmark)
    with atomic_folder(cell.home / team) as folder:
        if not (cell.prepared / "skipped.txt").exists():
            contestants = import_module(f"endebias.study.real.{team}").contestants
            cases = draws(cell.prepared, settings, param("seed", NonNegativeInt))
            run_team(contestants, cases, folder)


if __name__ == "__main__":
    run(main)
