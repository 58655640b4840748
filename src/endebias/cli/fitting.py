"""`endebias fit`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.cli import quantities, story
from endebias.cli.held_out import write_held_out
from endebias.cli.measurements import tell_inputs
from endebias.cli.source import Data, Source
from endebias.cli.terminal import say, working
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice
from endebias.crossfit.learners.trees import Forest
from endebias.data.featuriser import Encoded
from endebias.end.estimators import FEWEST_TO_CHOOSE_TAU, ENDClassifier, ENDRegressor
from endebias.metrics.scores import group_means, small_groups
from endebias.robust.outcome import Outcome
from endebias.saved.model import Description, Model, RealShares, check_model_folder
from endebias.saved.outputs import check_file

MOST_TO_COMPARE = 30_000  # rows


def run(
    source: Source, method: str | None, options: story.Options, scores: Path | None, out: Path
) -> None:
    check_model_folder(out)
    if scores:
        check_file(
            scores, source.path, source.decisions, source.corrected, suffixes=(".csv", ".json")
        )
    data = source.read()
    examples = data.examples
    method = method or "robust"
    groups = [attribute.column for attribute in examples.attributes]
    about: dict[str, Any] = {
        "seed": options.seed,
        "target": data.target,
        "group": groups[0] if groups else None,
        "further_groups": groups[1:],
        "classes": examples.classes,
        "inputs": data.roles.inputs,
        "identifier": data.identifier,
        "missing": source.dialect.missing,
        "calibration": data.calibration,
    }
    if method == "robust" and not examples.classes:
        with working("fitting"):
            found, result = quantities.investigate(data, options)
        quantities.tell(found, result)
        say("", f"Learner: {found.learner}")
        model = quantities.saved(found, about)
    elif method == "robust":
        with working("fitting"):
            outcome, result = story.investigate(data, data.X, options)
        story.tell(outcome, result)
        say("", f"Learner: {outcome.learner}")
        model = _robust(outcome, about)
    else:
        if scores:
            raise EndebiasError("--scores needs the method robust, which holds out every row once.")
        model, table = _network(data, method, about)
        story.show_scores(
            table, "Scores on the labels as given, in a fifth of the rows that was held out:"
        )
    model.write(out)
    say(f"Saved the {model.about.method} model in {out}")
    if scores:
        if examples.classes:
            write_held_out(scores, outcome, data)
        else:
            quantities.write_held_out(scores, found, data)
        say(f"Wrote {scores}")
    source.write_corrected(data)
    tell_inputs(data.calibration)


def _robust(outcome: Outcome, about: dict[str, Any]) -> Model:
    scorer, (factor, biases) = outcome.scorer, outcome.real_shares
    # The classifier sorts classes as text. A tree model must list them as its trees do.
    trees = scorer.model.booster if isinstance(scorer.model, Forest) else None
    classes = outcome.classes.tolist() if trees else about["classes"]
    order = np.searchsorted(outcome.classes, classes)
    description = Description(
        **about | {"classes": classes},
        method="robust",
        trees_factor=scorer.factor if trees else None,
        real_shares=RealShares(factor=factor, biases=biases[order].tolist()),
    )
    return Model(description, [(scorer.weights[order], scorer.biases[order])], trees)


def _network(data: Data, method: str, about: dict[str, Any]) -> tuple[Model, pd.DataFrame]:
    """END may fall back on a plain fit."""
    examples, seed = data.examples, about["seed"]
    if examples.group:
        notice(f"The method {method} learns without groups; evaluate will score by them.")
    if len(examples.label_columns) > 1:
        notice(f"The method {method} learns from each row's first label alone.")
    y, kind = (
        np.where(data.unchecked, examples.y, data.checked),
        ENDClassifier if examples.classes else ENDRegressor,
    )
    fitted = kind(random_state=seed)
    if method == "plain":
        fitted.set_params(tau=None)
    fitted.fit(Encoded(data.X, data.roles.inputs), y)
    if fitted.tau_ is None:
        return Model(Description(**about, method="plain"), fitted.layers_), pd.DataFrame()
    say(f"END chose tau = {fitted.tau_}, an SCF set of {counted(len(fitted.scf_indices_), 'row')}.")

    rows = np.random.default_rng(seed).permutation(len(y))[:MOST_TO_COMPARE]
    test, train = np.split(rows, [min(len(rows) // 5, len(rows) - FEWEST_TO_CHOOSE_TAU)])
    group = examples.group.codes if examples.group else np.zeros(len(y), int)
    cells = (group * len(examples.classes) + y if examples.classes else group)[test]
    scores = {}
    for name, tau in (("plain", None), ("end", fitted.tau_)) if len(test) else ():
        seen, unseen = (Encoded(data.X[part], data.roles.inputs) for part in (train, test))
        guesses = kind(random_state=seed, tau=tau).fit(seen, y[train]).predict(unseen)
        values = guesses == y[test] if examples.classes else (guesses - y[test]) ** 2
        means = group_means(values, cells)[
            ~np.isin(np.unique(cells), [*small_groups(np.bincount(cells))])
        ]
        worst, score = (means.min(), "accuracy") if examples.classes else (means.max(), "MSE")
        scores[name] = {score: values.mean(), "worst_group": worst}
    return Model(Description(**about, method="end"), fitted.layers_), pd.DataFrame(scores).T
