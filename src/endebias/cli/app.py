"""The `endebias` program."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer
from typer import Option

from endebias.cli import options as o
from endebias.cli.commands import audit, evaluate, fit, predict, review
from endebias.cli.terminal import reporting_problems

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"endebias {version('endebias')}")
        raise typer.Exit


@app.callback()
def endebias(
    _: Annotated[
        bool, Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn from labels you half trust, and stay right on rare groups.

    \b
    Examples:
      endebias review loans.csv --target repaid --out work
      endebias audit loans.csv --target repaid --out audit
      endebias fit loans.csv --target repaid --out model
      endebias predict model new.csv --out predictions.csv
      endebias evaluate model test.csv --group region
    """


for command in (review.review, fit.fit, predict.predict, evaluate.evaluate, audit.audit):
    app.command(cls=o.Command)(command)


def main(arguments: Sequence[str] | None = None) -> None:
    with reporting_problems():
        app(arguments, prog_name="endebias")
