"""Outputs that appear whole or not at all."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from endebias.core.errors import EndebiasError


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path, and move the file or folder written there to `target` on success."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            if draft.is_dir() and target.is_dir():
                _swap_folder(draft, target)
            else:
                draft.replace(target)
    except OSError as error:
        raise EndebiasError(f"Could not write {target}: {error}") from error


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces `target`, with all it holds, on success."""
    with atomic(target) as draft:
        draft.mkdir()
        yield draft


def _swap_folder(draft: Path, target: Path) -> None:
    # A rename cannot replace a full folder, so the old one steps aside until the new one is in.
    old = target.rename(target.with_name(f".partial-{os.getpid()}-{target.name}"))
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise
    shutil.rmtree(old)


def write_text(target: Path, text: str) -> None:
    with atomic(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def digest(paths: Iterable[Path]) -> str:
    """One SHA-256 over the contents of files, in order."""
    total = hashlib.sha256()
    for path in paths:
        try:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise EndebiasError(f"Could not read {path}: {error.strerror}.") from error
    return total.hexdigest()
