"""What a user may say about how a file was written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    decimal: str | None = None  # "point" or "comma"
    encoding: str | None = None
    missing: tuple[str, ...] = ()  # the spellings of a missing value, in place of the usual ones


USUAL = Dialect()
