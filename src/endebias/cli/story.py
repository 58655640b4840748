"""Fit our method to a user's data, and tell what it found. `fit` and `audit` share both."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from endebias.cli.source import Data
from endebias.cli.terminal import printable, say
from endebias.core.notices import counted, listed
from endebias.data.columns.encoding import Array, Input
from endebias.data.examples import Coded, combined, read_attributes
from endebias.data.featuriser import Encoded
from endebias.review.audit import Audit, read_off
from endebias.robust.classifier import RobustClassifier
from endebias.robust.outcome import Outcome

CHOICES = ("auto", "accept", "off")
TITLES = {
    "as given": "Held-out accuracy on the labels as given, with 95% intervals",
    "checked": "Held-out accuracy on the checked rows, which may not be typical of the rest",
}
INFERRED = "What follows rests on inferred labels, and only checked rows can confirm it."
HEADINGS = {
    "accuracy": "Average",
    "balanced_accuracy": "Balanced",
    "worst_group": "Worst group",
    "agreement_with_labels": "Agrees with the labels",
}


@dataclass(frozen=True)
class Options:
    estimator: Any
    cue: str  # one of `CHOICES`, or a column
    trust_labels: bool
    seed: int


def investigate(data: Data, X: np.ndarray, options: Options) -> tuple[Outcome, Audit]:
    examples, cue = data.examples, options.cue
    named = [] if cue in CHOICES else read_attributes(examples.table, [cue], "to learn from")
    attribute = attribute_names(combined([*examples.attributes, *named]))
    names = np.array([*(examples.classes or []), None], object)
    labels = names[examples.votes] if len(examples.label_columns) > 1 else names[examples.y]
    model = RobustClassifier(
        options.seed,
        estimator=options.estimator,
        cue=cue if cue in CHOICES else "auto",
        flips="none" if options.trust_labels else "auto",
    )
    inputs: list[Input] = data.roles.inputs if X is data.X else [Array(width=X.shape[1])]
    encoded = Encoded(X, inputs, repeated_id=data.repeated_id)
    model.fit(encoded, labels, attribute, verified=names[data.checked], groups=data.fold_by)
    return model.outcome_, read_off(model.outcome_, data.columns, examples.label_columns)


def attribute_names(group: Coded | None) -> np.ndarray | None:
    if not group:
        return None
    values = [f"{group.column} = {name}" for name in group.names]
    return np.array([*values, None], object)[np.where(group.unknown, -1, group.codes)]


def held_out_tables(held_out: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title, and a line of text for each model."""
    for labels, block in held_out.groupby("labels", sort=False):
        text = block.apply(lambda line: "{:.3f} ({:.3f} to {:.3f})".format(*line), axis=1)
        table = text.droplevel("labels").unstack(sort=False)
        yield (
            TITLES[str(labels)],
            table.rename(columns=HEADINGS).rename_axis(index=None, columns=None),
        )


def findings(outcome: Outcome) -> Iterator[str]:
    if not outcome.judged.any():
        return
    rate, low, high = outcome.wrong_share
    if outcome.trusted:
        yield "The labels were trusted, so none is doubted."
    elif low < 0.005 and not outcome.settled:
        yield f"No label is certainly wrong. The data allow anything from none to {high:.0%}."
    else:
        yield f"An estimated {rate:.1%} of the labels are wrong; it may be {low:.0%} to {high:.0%}."
    if len(outcome.group_names) > 1:
        yield "The groups that you named were balanced."
    elif outcome.removed:
        yield "A cue was found and removed. If it is a real predictor, give --cue off."
    else:
        yield "No cue was removed. If you know of one, name it with --group or --cue."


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


def tell(outcome: Outcome, result: Audit) -> None:
    for title, table in held_out_tables(result.held_out):
        show_scores(table, f"{title}:")
    if inferred := [*findings(outcome), *groups(result)]:
        say("", INFERRED, *inferred)


def show_scores(scores: pd.DataFrame, title: str) -> None:
    if scores.notna().any(axis=None):
        shown = scores.rename(columns=HEADINGS, index=printable)
        say(title, *tabulate(shown, "keys", floatfmt=".3f").split("\n"))
