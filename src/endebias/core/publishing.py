"""The one way to replace a folder's files, so that a kill leaves all old or all new.

A folder with nothing to keep trades places with its draft in one step, where the system can.
Otherwise the draft moves into the folder as `.pending`, which makes it the current output, and
its files then move up. Readers look there first, and the next writer finishes the move.
"""

import ctypes
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from endebias.core.errors import EndebiasError

PENDING = ".pending-endebias"


def current(path: Path) -> Path:
    """Where the newest version of a published file is."""
    pending = path.parent / PENDING / path.name
    return pending if pending.is_file() else path


@contextmanager
def published(target: Path, keep_others: bool = True) -> Iterator[Path]:
    """Yield an empty folder, whose files replace their namesakes in `target` on success."""
    folder = target.resolve()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        movable = os.access(folder.parent, os.W_OK) and not (
            folder == Path.cwd() or os.path.ismount(folder)
        )
        with TemporaryDirectory(
            prefix=".partial-", dir=folder.parent if movable else folder
        ) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            yield draft
            if not folder.exists():
                draft.rename(folder)
                return
            _finish(folder)
            ours = {folder / path.name for path in draft.iterdir()}
            if keep_others and (taken := [path for path in ours if path.is_dir()]):
                raise IsADirectoryError(f"{taken[0]} is a folder.")
            others = {*folder.iterdir()} - {*ours, Path(scratch)}
            draft.chmod(folder.stat().st_mode)
            if movable and not (keep_others and others) and _exchange(draft, folder):
                return
            draft.rename(folder / PENDING)
            for path in () if keep_others else others:
                _remove(path)
            _finish(folder)
    except OSError as error:
        raise EndebiasError(f"Could not write {target}: {error}") from error


def _finish(folder: Path) -> None:
    if (pending := folder / PENDING).is_dir():
        files = sorted(pending.iterdir())
        for file in files:  # First, so that no old file ever stands beside a new one.
            _remove(folder / file.name)
        for file in files:
            file.replace(folder / file.name)
        pending.rmdir()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _exchange(first: Path, second: Path) -> bool:
    """Linux's renameat2, which Python does not wrap."""
    here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if os.name == "posix" else None
    return bool(rename and rename(here, bytes(first), here, bytes(second), exchange) == 0)
