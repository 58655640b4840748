"""Results go to standard output; notices and errors to standard error, without a traceback."""

import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from endebias.core.errors import EndebiasError
from endebias.userdata.notices import log, notice


def printable(text: str) -> str:
    """Control characters spelt out, so that a cell cannot move the cursor or colour the screen."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda hit: repr(hit[0])[1:-1], text)


def say(*lines: str, err: bool = False) -> None:
    for line in lines:
        typer.echo(printable(line), err=err)


class _Listener(logging.Handler):
    def __init__(self, hear: Callable[[str], object]) -> None:
        super().__init__()
        self.hear = hear

    def emit(self, record: logging.LogRecord) -> None:
        self.hear(record.getMessage())


@contextmanager
def _listening(hear: Callable[[str], object]) -> Iterator[None]:
    log.addHandler(handler := _Listener(hear))
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def recorded_notices() -> Iterator[list[str]]:
    notices: list[str] = []
    with _listening(notices.append):
        yield notices


@contextmanager
def reporting_problems() -> Iterator[None]:
    try:
        with _listening(lambda text: say(f"Note: {text}", err=True)), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: notice(str(message))
            warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles.
            yield
    except (EndebiasError, OSError, MemoryError) as error:
        say(*f"Error: {str(error) or 'Out of memory.'}".split("\n"), err=True)
        sys.exit(1)
