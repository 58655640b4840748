"""What users are told about how their data was read."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("endebias")
notice = log.warning


@contextmanager
def quietly() -> Iterator[None]:
    """For work whose notices another step gives."""
    log.addFilter(silence := lambda _: False)
    try:
        yield
    finally:
        log.removeFilter(silence)


def printable(text: str) -> str:
    """Control characters spelt out, so that a cell cannot move the cursor or colour the screen."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda hit: repr(hit[0])[1:-1], text)


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values. Text is quoted, which also disarms terminal codes."""
    values = list(values)
    shown = ", ".join(repr(v[:60]) if isinstance(v, str) else str(v) for v in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
