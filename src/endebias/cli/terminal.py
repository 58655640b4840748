"""Results go to standard output; notices and errors to standard error, without a traceback."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from endebias.core.errors import EndebiasError
from endebias.core.notices import log, notice, printable


def say(*lines: str, err: bool = False) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # On Windows, a pipe's lacks most characters.
    for line in lines:
        typer.echo(printable(line).encode(encoding, "backslashreplace").decode(encoding), err=err)


@contextmanager
def working(activity: str) -> Iterator[None]:
    """A moving bar and a clock on a terminal, for work whose length is not known."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns, console = (activity, BarColumn(), TimeElapsedColumn()), Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        bar.add_task(activity, total=None)
        yield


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
