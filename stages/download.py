"""Fetch a data set, and record its entry, loader and files: only their change reruns the rest."""

from endebias.core.files import digest, write_text
from stages.common import run, source
from stages.common.cell import Cell
from stages.common.code import fingerprint


def main(scenario: str) -> None:
    cell = Cell(scenario)
    files, loader = source.files(cell.data), fingerprint(f"endebias.datasets.{cell.entry.loader}")
    record = f"{cell.entry.model_dump_json()}\n{digest(files)}\n{loader}"
    write_text(cell.home / "download/source.txt", record)


if __name__ == "__main__":
    run(main)
