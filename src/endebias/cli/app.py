"""The commands and their options. Each imports its work when run, so that --help is quick."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from endebias.cli import options as o
from endebias.cli.terminal import reporting_problems
from endebias.data import BACKBONE, ENCODER
from endebias.data.formats.dialect import Dialect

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
      endebias audit loans.csv --target repaid --out audit
      endebias fit loans.csv --target repaid --out model
      endebias predict model new.csv --out predictions.csv
      endebias evaluate model test.csv --group region
    """


@app.command(cls=o.Command)
def fit(
    data: o.Data,
    out: Annotated[Path, Option(metavar="MODEL_DIR", help="Where to save the model.")],
    target: o.Target = None,
    method: Annotated[o.Method | None, Option(help="[default: robust]")] = None,
    task: o.Kind = None,
    scores: Annotated[Path | None, o.file("Write the held-out scores, as .json or .csv.")] = None,
    group: o.Groups = None,
    cue: o.Cue = "auto",
    learner: o.Learns = o.Learner.auto,
    trust_labels: o.TrustLabels = False,
    fold_by: o.FoldBy = None,
    verified: o.Verified = None,
    decisions: o.Decisions = None,
    corrected: o.Corrected = None,
    labels: o.Labels = None,
    annotator: o.Annotator = None,
    error: o.Errors = None,
    readings: o.Readings = None,
    precise: o.Precise = None,
    predict_from: o.PredictFrom = None,
    identifier: o.Identifier = None,
    ignore: o.Ignore = None,
    categorical: o.Categorical = None,
    text: o.Text = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    missing: o.Missing = None,
    backbone: o.Backbone = BACKBONE,
    encoder: o.Encoder = ENCODER,
    device: o.Device = "auto",
    seed: o.Seed = 0,
) -> None:
    """Train a model, save it, and score it beside a plain one.

    \b
    Examples:
      endebias fit loans.csv --target repaid --group region --out model
      endebias fit loans.csv --target repaid --decisions decisions.csv --out model
      endebias fit houses.xlsx --target price --task regression --out model
      endebias fit photos --backbone facebook/dinov2-small --out model
    """
    source = _source(**locals())
    from endebias.cli import fitting, story

    with _on(device):
        options = story.Options(learner.value, cue, trust_labels, seed)
        fitting.run(source, method and method.value, options, scores, out)


@app.command(cls=o.Command)
def predict(
    model: Annotated[Path, Argument(metavar="MODEL_DIR", help="A folder written by fit.")],
    data: o.Data,
    out: Annotated[Path, Option(metavar="FILE.csv", help="Where to write the predictions.")],
    shares: Annotated[
        o.Shares, Option(help="How common the probabilities take the classes to be.")
    ] = o.Shares.balanced,
    flag: o.Flag = None,
    flag_share: o.FlagShare = None,
    cost_ratio: o.CostRatio = None,
    identifier: o.Identifier = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    missing: o.Missing = None,
    device: o.Device = "auto",
) -> None:
    """Write a prediction and probabilities for each row, in order.

    \b
    Examples:
      endebias predict model new.csv --out predictions.csv
      endebias predict model new.csv --flag fraud --flag-share 0.1 --out predictions.csv
    """
    from endebias.cli import predicting

    dialect = _dialect(decimal, encoding, missing)
    flagging = predicting.Flagging(flag, flag_share, cost_ratio)
    with _on(device):
        predicting.run(model, data, dialect, identifier, shares, out, flagging)


@app.command(cls=o.Command)
def evaluate(
    model: Annotated[
        Path,
        Argument(metavar="MODEL", help="A folder written by fit, or any model's predictions file."),
    ],
    data: o.Data,
    group: Annotated[
        list[str] | None, o.columns("Score by this. [default: the groups of fit]")
    ] = None,
    target: Annotated[str | None, o.column("The labels. [default: the target of fit]")] = None,
    out: Annotated[Path | None, o.file("Also write the scores, as .csv or .json.")] = None,
    against: Annotated[
        Path | None, Option(metavar="MODEL", help="A rival to compare with, on the same rows.")
    ] = None,
    sample: Annotated[
        Path | None, Option(metavar="DIR", help="Write a random sample of rows to check here.")
    ] = None,
    budget: Annotated[
        int | None, Option(min=1, metavar="N", help="How many rows to sample. [default: 200]")
    ] = None,
    decisions: Annotated[
        list[Path] | None, o.file("Checked rows, for the true scores. May be repeated.")
    ] = None,
    flag: o.Flag = None,
    flag_share: o.FlagShare = None,
    cost_ratio: o.CostRatio = None,
    identifier: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="This tells the rows apart.")
    ] = None,
    task: o.Kind = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    missing: o.Missing = None,
    device: o.Device = "auto",
    seed: o.Seed = 0,
) -> None:
    """Score a model by group, even on wrong labels, and say whether it beats another.

    \b
    Examples:
      endebias evaluate model test.csv --group region --group sex
      endebias evaluate predictions.csv test.csv --target repaid --out scores.json
      endebias evaluate model test.csv --against today.csv --budget 200 --sample check
      endebias evaluate model test.csv --against today.csv --decisions decisions.csv
    """
    from endebias.cli import evaluating, predicting

    request = evaluating.Request(
        models=[model, against] if against else [model],
        data=data,
        target=target,
        groups=group or [],
        task=task,
        dialect=_dialect(decimal, encoding, missing),
        identifier=identifier,
        decisions=decisions or [],
        flagging=predicting.Flagging(flag, flag_share, cost_ratio),
        sample=sample,
        budget=budget,
        seed=seed,
        out=out,
    )
    with _on(device):
        evaluating.run(request)


@app.command(cls=o.Command)
def audit(
    data: o.Data,
    out: Annotated[Path, Option(metavar="DIR", help="For audit.csv and report.html.")],
    target: o.Target = None,
    budget: Annotated[
        int, Option(min=0, metavar="N", help="Pick the N rows most worth checking.")
    ] = 0,
    probabilities: Annotated[
        Path | None, o.file("Your own model's held-out p_<class> for each row.")
    ] = None,
    task: o.Kind = None,
    group: o.Groups = None,
    cue: o.Cue = "auto",
    learner: o.Learns = o.Learner.auto,
    trust_labels: o.TrustLabels = False,
    fold_by: o.FoldBy = None,
    verified: o.Verified = None,
    decisions: o.Decisions = None,
    corrected: o.Corrected = None,
    labels: o.Labels = None,
    annotator: o.Annotator = None,
    identifier: o.Identifier = None,
    ignore: o.Ignore = None,
    categorical: o.Categorical = None,
    text: o.Text = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    missing: o.Missing = None,
    backbone: o.Backbone = BACKBONE,
    encoder: o.Encoder = ENCODER,
    device: o.Device = "auto",
    seed: o.Seed = 0,
) -> None:
    """Tell mislabelled rows from rows that are merely rare, and name the weak groups.

    \b
    Examples:
      endebias audit loans.csv --target repaid --budget 100 --out audit
      endebias audit houses.xlsx --target price --out audit
      endebias audit photos --out audit
    """
    source = _source(**locals())
    from endebias.cli import auditing, story

    with _on(device):
        options = story.Options(learner.value, cue, trust_labels, seed)
        auditing.run(source, options, probabilities, budget, out)


def _dialect(decimal: str | None, encoding: str | None, missing: list[str] | None) -> Dialect:
    return Dialect(decimal, encoding, tuple(missing or ()))


def _source(**given: Any) -> Any:
    """From the options that `fit` and `audit` share."""
    from endebias.cli.measurements import Measurements
    from endebias.cli.source import Source
    from endebias.data.columns.embedded import Networks

    lists = {key: given[key] or [] for key in ("ignore", "categorical", "text", "labels")}
    single = ("target", "task", "identifier", "annotator", "verified", "decisions", "corrected")
    named: dict[str, Any] = lists | {key: given[key] for key in single}
    return Source(
        path=given["data"],
        fold_by=given["fold_by"],
        groups=given["group"] or [],
        dialect=_dialect(given["decimal"], given["encoding"], given["missing"]),
        networks=Networks(given["backbone"], given["encoder"]),
        measurements=Measurements.parse(
            *map(given.get, ("error", "readings", "precise", "predict_from"))
        ),
        **named,
    )


@contextmanager
def _on(name: str) -> Iterator[None]:
    from endebias.data.columns.embedded import device

    if name != "auto":  # A wrong name is refused even if the data needs no network.
        from endebias.training.devices import choose_device

        choose_device(name)
    token = device.set(name)
    try:
        yield
    finally:
        device.reset(token)


def main(arguments: Sequence[str] | None = None) -> None:
    with reporting_problems():
        app(arguments, prog_name="endebias")
