"""Results go to standard output; notices and errors to standard error, without a traceback."""

import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from endebias.core.errors import EndebiasError
from endebias.userdata.notices import log


def printable(text: str) -> str:
    """Control characters spelt out, so that a cell cannot move the cursor or colour the screen."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda hit: repr(hit[0])[1:-1], text)


def say(*lines: str, err: bool = False) -> None:
    for line in lines:
        typer.echo(printable(line), err=err)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Note: {record.getMessage()}", err=True)


@contextmanager
def reporting_problems() -> Iterator[None]:
    handler = _Notices()
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", err=True)
            warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles.
            yield
    except (EndebiasError, OSError, MemoryError) as error:
        say(*f"Error: {str(error) or 'Out of memory.'}".split("\n"), err=True)
        sys.exit(1)
    finally:
        log.removeHandler(handler)
