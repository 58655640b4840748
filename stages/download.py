"""Fetch a data set, and record a digest of its files, so that only new content reruns the rest."""

from endebias.core.files import digest, write_text
from stages import source
from stages.common import run
from stages.common.cell import Cell


def main(data: str) -> None:
    write_text(Cell(data).home / "source.sha256", digest(source.files(data)))


if __name__ == "__main__":
    run(main)
