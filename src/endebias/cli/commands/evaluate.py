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
        dialect=o.dialect(decimal, encoding, missing),
        identifier=identifier,
        decisions=decisions or [],
        flagging=predicting.Flagging(flag, flag_share, cost_ratio),
        sample=sample,
        budget=budget,
        seed=seed,
        out=out,
    )
    with o.on_device(device):
        evaluating.run(request)
