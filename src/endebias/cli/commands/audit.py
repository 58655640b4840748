"""`endebias audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from endebias.cli import options as o
from endebias.cli.commands.fit import _source
from endebias.data import BACKBONE, ENCODER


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

    with o.on_device(device):
        options = story.Options(learner.value, cue, trust_labels, seed)
        auditing.run(source, options, probabilities, budget, out)
