"""Outputs that appear whole or not at all."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from endebias.core.errors import EndebiasError
from endebias.core.publishing import published


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path, and move the file written there to `target` on success."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise EndebiasError(f"Could not write {target}: {error}") from error


def atomic_folder(target: Path) -> AbstractContextManager[Path]:
    """Yield an empty folder that replaces `target`, with all it holds, on success."""
    return published(target, keep_others=False)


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
