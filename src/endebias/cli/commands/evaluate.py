"""`endebias evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from endebias.cli import options as o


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
        str | None, Option("--id", metavar="COLUMN", help="Matches predictions and checks to rows.")
    ] = None,
    fold_by: Annotated[
        str | None,
        o.column(
            "Rows that share this count as one person. [default: as in fit, or a repeated id]"
        ),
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
    from endebias.cli.scorecard import show, show_sample
    from endebias.metrics.files import Files, evaluate_files
    from endebias.metrics.operating import Flagging
    from endebias.metrics.reading import Columns

    models, dialect = (
        [model, against] if against else [model],
        o.dialect(decimal, encoding, missing),
    )
    files = Files(models, data, dialect, decisions or [], out, sample)
    columns = Columns(target or "", group or [], task, identifier, fold_by)
    with o.on_device(device):
        flagging = Flagging(flag, flag_share, cost_ratio)
        result, drawn = evaluate_files(files, columns, flagging, budget, seed)
    if sample:
        show_sample(files, drawn)
    else:
        show(result, files)
