"""A file's bytes as text, in the encodings that are documented."""

import codecs
import gzip
import re
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from math import inf
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from endebias.core.errors import EndebiasError
from endebias.data.limits import LIMITS, check_limit

BOM, WINDOWS = "\ufeff", "cp1252"
ENCODINGS = ["utf_8", "utf_16", WINDOWS]  # in order of preference


@dataclass(frozen=True)
class Text:
    """`mark + content`, in `encoding`, gives the file's bytes back."""

    content: str
    encoding: str
    mark: str  # the byte-order mark, if the file has one

    def lines(self) -> TextIO:
        """With their own line ends. A `StringIO` would take four bytes a character."""
        return TextIOWrapper(BytesIO(self.content.encode()), "utf-8", newline="")


def read_text(path: Path, encoding: str | None) -> Text:
    """A byte-order mark overrules `encoding`, which a command applies to several files."""
    check_limit(path, path.stat().st_size, "bytes of text")
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        raw = file.read(LIMITS["bytes of text"] + 1)
    check_limit(path, len(raw), "bytes of text")
    # A table is not prose, so no text is too odd, and a cell's charset= declares nothing.
    fits = from_bytes(raw, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    found = min(fits, key=lambda fit: ENCODINGS.index(fit.encoding), default=None)
    try:
        if found and (found.bom or not encoding):
            encoding = found.encoding
            if encoding == WINDOWS:
                _refuse_damaged_utf8(raw)
        name = _reversible(encoding or "utf-8", raw)
        content = raw.decode(name)
    except LookupError as error:
        raise EndebiasError(f"Could not read {path} with that --encoding: {error}.") from error
    except UnicodeDecodeError as error:
        line = last_line(raw[: error.start].decode(error.encoding, "replace"))
        raise EndebiasError(
            f"{path}, line {line}: the byte 0x{raw[error.start]:02X} is not text like the rest of "
            "the file. Retype that character, or give the file's --encoding."
        ) from error
    if "\0" in content:
        raise EndebiasError(f"{path} is not text, or needs an --encoding such as utf-16-le.")
    return Text(content.removeprefix(BOM), name, BOM * content.startswith(BOM))


def last_line(text: str) -> int:
    return len(re.findall("\r\n?|\n", text)) + 1


def _refuse_damaged_utf8(raw: bytes) -> None:
    """UTF-8 with a stray byte also fits Windows' code page, which would garble every accent."""
    text = raw.decode("utf-8", "ignore")
    strays, sound = len(raw) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    if strays <= 10 * sound:  # Windows' text rarely spells a UTF-8 character by chance.
        raw.decode("utf-8")  # raises at the first stray


def _reversible(encoding: str, raw: bytes) -> str:
    """The codec that neither drops nor adds a byte-order mark."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    order = "-be" if raw.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    return name + order if name in ("utf-16", "utf-32") else name
