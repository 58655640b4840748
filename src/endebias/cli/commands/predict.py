"""`endebias predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from endebias.cli import options as o


def predict(
    model: Annotated[Path, Argument(metavar="MODEL_DIR", help="A folder written by fit.")],
    data: o.Data,
    out: Annotated[Path, Option(metavar="FILE.csv", help="Where to write the predictions.")],
    shares: Annotated[
        o.Shares, Option(help="How common the probabilities take the classes to be.")
    ] = o.Shares.balanced,
    explain: Annotated[
        bool, Option("--explain", help="Add each row's three main reasons.")
    ] = False,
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
    from endebias.cli.terminal import say
    from endebias.core.notices import counted
    from endebias.metrics.operating import Flagging
    from endebias.saved.predict import write_predictions

    dialect = o.dialect(decimal, encoding, missing)
    flagging = Flagging(flag, flag_share, cost_ratio)
    with o.on_device(device):
        lines, flagged = write_predictions(
            model, data, out, dialect, identifier, shares, flagging, reasons=3 * explain
        )
    if flagged is not None:
        say(f"Flagged {counted((lines.prediction == flagged).sum(), 'row')} as {flagged!r}")
    say(f"Wrote {counted(len(lines), 'prediction')} to {out}")
