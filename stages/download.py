"""Fetch a data set, and record its entry and files, so that only a change reruns the rest."""

from endebias.core.files import digest, write_text
from stages import source
from stages.common import run
from stages.common.cell import Cell


def main(scenario: str) -> None:
    cell = Cell(scenario)
    record = f"{cell.entry.model_dump_json()}\n{digest(source.files(cell.data))}\n"
    write_text(cell.home / "download/source.txt", record)


if __name__ == "__main__":
    run(main)
