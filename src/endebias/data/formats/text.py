"""A file's bytes as text, in the encodings that are documented."""

import codecs
import gzip
import re
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TextIO

from endebias.core.errors import EndebiasError
from endebias.data.limits import LIMITS, check_limit

BOM, WINDOWS = "\ufeff", "windows-1252"
MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


@dataclass(frozen=True)
class Text:
    content: str
    encoding: str
    mark: str  # the byte-order mark, if the file has one

    def lines(self) -> TextIO:
        """With their own line ends. A `StringIO` would take four bytes a character."""
        return TextIOWrapper(BytesIO(self.content.encode()), "utf-8", newline="")


def read_text(path: Path, encoding: str | None) -> Text:
    check_limit(path, path.stat().st_size, "bytes of text")
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        raw = file.read(LIMITS["bytes of text"] + 1)
    check_limit(path, len(raw), "bytes of text")
    marked = next((name for name in MARKED if raw.startswith(BOM.encode(name))), None)
    try:
        name = marked or (_without_mark(encoding) if encoding else _unmarked(raw))
        content = raw.decode(name)
    except LookupError as error:
        raise EndebiasError(f"Could not read {path} with that --encoding: {error}.") from error
    except UnicodeDecodeError as error:
        line = last_line(raw[: error.start].decode(name, "replace"))
        raise EndebiasError(
            f"{path}, line {line}: the byte 0x{raw[error.start]:02X} is not {name} text. Retype "
            "that character, or give the file's --encoding."
        ) from error
    if "\0" in content:
        raise EndebiasError(f"{path} is not text, or needs an --encoding such as utf-16-le.")
    return Text(content.removeprefix(BOM), name, BOM if marked else "")


def last_line(text: str) -> int:
    return len(re.findall("\r\n?|\n", text)) + 1


def _unmarked(raw: bytes) -> str:
    """Other encodings rarely spell a UTF-8 character by chance, so a few show that it is UTF-8."""
    text = raw.decode("utf-8", "ignore")
    strays = len(raw) - len(text.encode())
    return WINDOWS if strays > 10 * (len(text) - len(text.encode("ascii", "ignore"))) else "utf-8"


def _without_mark(encoding: str) -> str:
    """These three would add a mark to a copy of a file that has none."""
    name = codecs.lookup(encoding).name
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)
