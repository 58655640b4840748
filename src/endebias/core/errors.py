"""The error that users can act on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class EndebiasError(ValueError):
    """Bad input or settings. The message names the cause, so commands print it alone.

    >>> import endebias
    >>> try:
    ...     endebias.load("no such folder")
    ... except endebias.EndebiasError as error:
    ...     "no such folder" in str(error)
    True
    """


class NotSupplied(EndebiasError):
    """Data that cannot be downloaded, and that the user has not supplied."""


def unknown(kind: str, name: str, known: Iterable[str]) -> EndebiasError:
    """The error for a name that is not among `known`, with the nearest one."""
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return EndebiasError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


@contextmanager
def named_errors() -> Iterator[None]:
    """What a library refuses in the user's data, as our own error."""
    try:
        yield
    except EndebiasError:
        raise
    except ValueError as error:
        raise EndebiasError(str(error)) from error
