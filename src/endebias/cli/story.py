"""Fit our method to a user's data, and tell what it found. `fit` and `audit` share both."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from endebias.cli.source import Data
from endebias.cli.terminal import printable, say
from endebias.inputs.examples import combined, read_attributes
from endebias.inputs.featuriser import Encoded
from endebias.inputs.notices import counted, listed, notice
from endebias.review.audit import Audit, read_off
from endebias.robust.classifier import RobustClassifier

CHOICES = ("auto", "accept", "off")
HEADINGS = {
    "accuracy": "Average",
    "balanced_accuracy": "Balanced",
    "worst_group": "Worst group",
    "agreement_with_labels": "Agrees with the labels",
}


def investigate(
    data: Data, X: np.ndarray, estimator: Any, cue: str, seed: int
) -> tuple[RobustClassifier, Audit]:
    """`cue` is one of `CHOICES`, or a column."""
    examples = data.examples
    named = [] if cue in CHOICES else read_attributes(examples.table, [cue], "to learn from")
    group = combined([*examples.attributes, *named])
    attribute = None
    if group:
        values = [f"{group.column} = {name}" for name in group.names]
        attribute = np.array([*values, None], object)[np.where(group.unknown, -1, group.codes)]
    names = np.array([*(examples.classes or []), None], object)
    labels = names[examples.votes] if len(examples.label_columns) > 1 else names[examples.y]
    model = RobustClassifier(seed, estimator=estimator, cue=cue if cue in CHOICES else "auto")
    model.fit(Encoded(X, data.roles.inputs), labels, attribute, verified=names[data.checked])
    result = read_off(model, data.columns, examples.label_columns)
    for caution in result.cautions[len(model._cautions) :]:
        notice(caution)
    return model, result


def findings(model: RobustClassifier, result: Audit) -> Iterator[str]:
    if not model._result.judged.any():
        return
    rate, low, high = model.posterior_.mean(axis=0) @ np.column_stack(
        [model.flip_rates_, model.flip_range_]
    )
    yield f"An estimated {rate:.1%} of the labels are wrong; it may be {low:.0%} to {high:.0%}."
    cue, kinds = model._result.findings.cue, set(result.groups.kind)
    if cue is None:
        yield "No cue was removed. If you know of one, name it with --group or --cue."
    elif "given" in kinds:
        yield "The groups that you named were balanced."
    elif not cue.strength:
        what = (
            f"the column {model.cue_column_!r}"
            if model.cue_column_
            else "nearly all that tells the classes apart"
        )
        yield (
            f"A possible cue is {what}. It may be a real predictor, so it was left in. "
            "To remove it, give --cue accept."
        )
    else:
        extent = (
            "removed"
            if cue.strength == 1
            else f"{cue.strength:.0%} removed, as the evidence is weak"
        )
        yield f"A cue was found and {extent}. If it is a real predictor, give --cue off."


def groups(result: Audit) -> Iterator[str]:
    for group in result.groups.head(12).itertuples():
        shares = sorted(group.class_shares.items(), key=lambda item: -item[1])[:3]
        yield f"{group.kind.capitalize()} group: {group.description}"
        yield (
            f"  {counted(group.rows, 'row')}; "
            + ", ".join(f"{name!r} {share:.0%}" for name, share in shares)
            + f"; {group.noise:.0%} wrong labels; accuracy on {group.weakest_class!r} goes from "
            f"{group.before:.2f} to {group.after:.2f}"
        )
    if len(result.annotators) > 1:
        ranked = result.annotators.sort_values("reliability").reliability
        shown = (f"{name}: {value:.0%}" for name, value in ranked.items())
        yield f"Annotators' shares of right labels, lowest first: {listed(shown, 10)}"


def tell(model: RobustClassifier, result: Audit) -> None:
    say(*findings(model, result), *groups(result))


def show_scores(scores: pd.DataFrame, title: str) -> None:
    if scores.notna().any(axis=None):
        shown = scores.rename(columns=HEADINGS, index=printable)
        say(title, *tabulate(shown, "keys", floatfmt=".3f").split("\n"))
