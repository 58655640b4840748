"""The commands and their options. Each imports its work when run, so that --help is quick."""

from collections.abc import Sequence
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from endebias.cli.terminal import reporting_problems
from endebias.inputs import BACKBONE

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Method(StrEnum):
    robust = "robust"
    end = "end"
    plain = "plain"


class Task(StrEnum):
    classification = "classification"
    regression = "regression"


class Mark(StrEnum):
    point = "point"
    comma = "comma"


def column(text: str) -> typer.models.OptionInfo:
    return Option(metavar="COLUMN", help=text)


DATA = "A CSV, TSV, xlsx or Parquet table, an .npz with X and y, or a folder of images."
Data = Annotated[Path, Argument(metavar="DATA", help=DATA)]
ModelDir = Annotated[Path, Argument(metavar="MODEL_DIR", help="A folder written by fit.")]
Target = Annotated[str | None, column("The labels. A folder or an .npz needs none.")]
Group = Annotated[str | None, column("A known attribute, such as the site. Not an input.")]
Ignore = Annotated[list[str] | None, column("Leave this column out. May be repeated.")]
Categorical = Annotated[list[str] | None, column("Read this as categories. May be repeated.")]
Kind = Annotated[Task | None, Option(help="Needed if a target of numbers could be either.")]
Decimal = Annotated[Mark | None, Option(help="Needed if 1,234 or 1.234 could be either.")]
Backbone = Annotated[str, Option(metavar="NAME", help="The pretrained network for images.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For all random choices.")]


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
      endebias audit loans.csv --target repaid --out audit
      endebias fit loans.csv --target repaid --out model
      endebias predict model new.csv --out predictions.csv
      endebias evaluate model test.csv --group region
    """


@app.command()
def fit(
    data: Data,
    out: Annotated[Path, Option(metavar="MODEL_DIR", help="Where to save the model.")],
    target: Target = None,
    method: Annotated[Method | None, Option(help="[default: robust; for a quantity, end]")] = None,
    group: Group = None,
    ignore: Ignore = None,
    categorical: Categorical = None,
    task: Kind = None,
    decimal: Decimal = None,
    backbone: Backbone = BACKBONE,
    seed: Seed = 0,
) -> None:
    """Train a model and save it.

    \b
    Examples:
      endebias fit loans.csv --target repaid --group region --out model
      endebias fit houses.xlsx --target price --task regression --out model
      endebias fit photos --backbone facebook/dinov2-small --out model
    """
    from endebias.cli import fitting
    from endebias.cli.source import Source

    source = Source(data, target, group, ignore, categorical, task, decimal, backbone)
    fitting.run(source, method and method.value, seed, out)


@app.command()
def predict(
    model: ModelDir,
    data: Data,
    out: Annotated[Path, Option(metavar="FILE.csv", help="Where to write the predictions.")],
    decimal: Decimal = None,
) -> None:
    """Write a prediction and probabilities for each row, in order.

    \b
    Example:
      endebias predict model new.csv --out predictions.csv
    """
    from endebias.cli import predicting

    predicting.run(model, data, decimal, out)


@app.command()
def evaluate(
    model: ModelDir,
    data: Data,
    group: Annotated[str | None, column("Score by this. [default: the group of fit]")] = None,
    target: Annotated[str | None, column("The labels. [default: the target of fit]")] = None,
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Also write the scores.")] = None,
    decimal: Decimal = None,
) -> None:
    """Print each group's score, count and 95% interval.

    \b
    Example:
      endebias evaluate model test.csv --group region
    """
    from endebias.cli import evaluating

    evaluating.run(model, data, target, group, decimal, out)


@app.command()
def audit(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="For audit.csv and report.html.")],
    target: Target = None,
    group: Group = None,
    ignore: Ignore = None,
    categorical: Categorical = None,
    decimal: Decimal = None,
    backbone: Backbone = BACKBONE,
    seed: Seed = 0,
) -> None:
    """Tell mislabelled rows from rows that are merely rare.

    \b
    Examples:
      endebias audit loans.csv --target repaid --out audit
      endebias audit photos --out audit
    """
    from endebias.cli import auditing
    from endebias.cli.source import Source

    task = Task.classification
    source = Source(data, target, group, ignore, categorical, task, decimal, backbone)
    auditing.run(source, seed, out)


def main(arguments: Sequence[str] | None = None) -> None:
    with reporting_problems():
        app(arguments, prog_name="endebias")
