"""What users are told about how their data was read."""

import logging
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


def listed(values: Iterable[object], most: int = 5) -> str:
    """The first few values. Text is quoted, which also disarms terminal codes."""
    values = list(values)
    shown = ", ".join(repr(v[:60]) if isinstance(v, str) else str(v) for v in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
