"""What `--out` may replace: an earlier output of the same command, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.userdata.notices import listed

LITTER = {".DS_Store", "Thumbs.db"}  # left by file managers


@dataclass(frozen=True)
class OutputFolder:
    """A kind of output. Its first file starts with `signature`, which shows that it is ours."""

    files: tuple[str, ...]
    signature: str

    def check(self, folder: Path) -> None:
        if not folder.exists():
            return
        if not folder.is_dir() or folder.resolve() == Path.cwd():
            what = "the working folder" if folder.is_dir() else "a file"
            raise EndebiasError(f"--out {folder} is {what}. Name a new folder.")
        held = {path.name for path in folder.iterdir()} - LITTER
        ours = {name for name in self.files if (folder / name).is_file()}
        if foreign := held - ours if self._is_signed(folder / self.files[0]) else held:
            raise EndebiasError(
                f"--out {folder} holds {listed(sorted(foreign))}, which this command did not "
                "write and would delete. Name a new or empty folder."
            )

    @contextmanager
    def replacing(self, folder: Path) -> Iterator[Path]:
        with atomic_folder(folder.resolve()) as draft:
            yield draft
            self.check(folder)  # Again, as the work may have taken a while.

    def _is_signed(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return self.signature.encode() in file.read(500)


def check_csv(out: Path, data: Path) -> None:
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise EndebiasError(f"--out must be a file whose name ends in .csv, not {out}.")
    if out.exists() and data.exists() and out.samefile(data):
        raise EndebiasError(f"--out {out} is the data itself. Name another file.")
