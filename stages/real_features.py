"""A benchmark data set's features, or a notice if it has not been supplied."""

from endebias.core.errors import NotSupplied
from endebias.core.files import atomic_folder
from stages import features
from stages.common import run
from stages.common.cell import Cell


def main(data: str) -> None:
    try:
        features.main(data)
    except NotSupplied as error:
        print(f"Skipped {data}. {error}")
        with atomic_folder(Cell(data).prepared) as folder:
            (folder / "skipped.txt").write_text(str(error))


if __name__ == "__main__":
    run(main)
