"""What `--out` may be, checked before the work starts."""

from collections.abc import Collection
from pathlib import Path

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed
from endebias.core.publishing import PENDING

LITTER = {".DS_Store", "Thumbs.db", PENDING}  # left by file managers, or by a kill


def check_file(out: Path, *data: Path | None, suffixes: Collection[str] = (".csv",)) -> None:
    if out.is_dir() or out.suffix.lower() not in suffixes:
        endings = " or ".join(suffixes)
        raise EndebiasError(f"The output must be a file whose name ends in {endings}, not {out}.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in data):
        raise EndebiasError(f"Writing {out} would replace the data itself. Give another name.")


def check_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise EndebiasError(f"--out {out} is a file. Name a folder.")


def check_replaceable(out: Path, ours: Collection[str]) -> None:
    """The whole folder will be replaced, so it may hold nothing but `ours`."""
    check_folder(out)
    if out.resolve() == Path.cwd():
        raise EndebiasError(f"--out {out} is the working folder. Name a new folder.")
    if foreign := {path.name for path in out.glob("*")} - {*ours, *LITTER}:
        raise EndebiasError(
            f"--out {out} holds {listed(sorted(foreign))}, which this command did not write and "
            "would delete. Name a new or empty folder."
        )
