"""`endebias fit`: read the file into a data set, learn from it, and save the model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from endebias.cli import options as o
from endebias.cli.learning_options import LearningOptions
from endebias.cli.measurements import MeasurementOptions
from endebias.cli.terminal import say, working
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice

if TYPE_CHECKING:
    from endebias.data.dataset import Dataset
    from endebias.saved.trained import Trained


@o.spread
def fit(
    out: Annotated[Path, Option(metavar="MODEL_DIR", help="Where to save the model.")],
    options: LearningOptions,
    measurements: MeasurementOptions,
    method: Annotated[
        o.Method, Option(help="Ours, END's network, or that network plain.")
    ] = o.Method.robust,
    scores: Annotated[Path | None, o.file("Write the held-out scores, as .json or .csv.")] = None,
    flag: o.Flag = None,
    flag_share: o.FlagShare = None,
    cost_ratio: o.CostRatio = None,
) -> None:
    """Train a model, save it, and score it beside a plain one.

    \b
    Examples:
      endebias fit loans.csv --target repaid --group region --out model
      endebias fit loans.csv --target repaid --decisions decisions.csv --out model
      endebias fit houses.xlsx --target price --task regression --out model
      endebias fit photos --backbone timm/resnet50.a1_in1k --out model
    """
    from endebias.cli import text
    from endebias.metrics.operating import Flagging
    from endebias.review.checked_file import CheckedFile
    from endebias.saved.explain import importances
    from endebias.saved.folder import check_model_folder
    from endebias.saved.outputs import check_file

    _refuse_unused(options, method)
    check_model_folder(out)
    if scores:
        check_file(scores, *options.files, suffixes=(".csv", ".json"))
    options.check_corrected()
    with o.on_device(options.device):
        file = CheckedFile.read(options.source(), options.decisions, measurements.parse())
    say(*text.reading(file))
    with options.correcting(file):
        dataset, flagging = file.dataset, Flagging(flag, flag_share, cost_ratio)
        flagging.point(dataset.class_names)  # Bad options are refused before the work.
        trained = (
            _robust(dataset, options)
            if method == "robust"
            else _network(dataset, method, options.seed)
        )
        model = file.model(trained, options.seed).with_threshold(flagging)
        model.write(out)
        say(*text.shipping(model.about, importances(model, dataset.features)))
        say("", f"Saved the {trained.method} model in {out}")
        if scores:
            trained.write_scores(dataset, scores)
            say(f"Wrote {scores}")
    if file.calibration:
        say(*text.measured_inputs(file.calibration))


def _refuse_unused(options: LearningOptions, method: str) -> None:
    given = {
        "--learner": options.learner != "auto",
        "--cue": options.cue != "auto",
        "--trust-labels": options.trust_labels,
    }
    if method != "robust" and (unused := [name for name, value in given.items() if value]):
        raise EndebiasError(
            f"{unused[0]} is for the method robust, and does not apply to {method}."
        )


def _robust(dataset: "Dataset", options: LearningOptions) -> "Trained":
    from endebias.cli import text
    from endebias.review.audit import investigate

    with working("fitting"):
        audit = investigate(dataset, options.settings())
    if audit.ambiguity:
        raise EndebiasError(audit.ambiguity)
    say(*text.scores(audit.held_out), *text.findings(audit), f"Learner: {audit._trained.learner}")
    return audit._trained


def _network(dataset: "Dataset", method: str, seed: int) -> "Trained":
    from endebias.cli import text
    from endebias.end import learning
    from endebias.end.estimators import ENDClassifier

    if dataset.attributes:
        notice(f"The method {method} learns without groups, and is only scored by them.")
    if len(dataset.label_columns) > 1:
        notice(f"The method {method} learns from each row's first label alone.")
    parameters = ENDClassifier(random_state=seed).get_params()
    options = learning.options_for(
        dataset, parameters | ({"tau": None} if method == "plain" else {})
    )
    with working("fitting"):
        fitted = learning.learn(dataset, options)
        trained = learning.trained(dataset, options, fitted)
    if fitted.tau:
        say(f"END chose tau = {fitted.tau}, an SCF set of {counted(len(fitted.scf), 'row')}.")
    say(*text.scores(trained.scores(dataset)))
    return trained
