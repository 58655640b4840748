"""`endebias fit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from endebias.cli import options as o
from endebias.data import BACKBONE, ENCODER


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

    with o.on_device(device):
        options = story.Options(learner.value, cue, trust_labels, seed)
        fitting.run(source, method and method.value, options, scores, out)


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
        dialect=o.dialect(given["decimal"], given["encoding"], given["missing"]),
        networks=Networks(given["backbone"], given["encoder"]),
        measurements=Measurements.parse(
            *map(given.get, ("error", "readings", "precise", "predict_from"))
        ),
        **named,
    )
