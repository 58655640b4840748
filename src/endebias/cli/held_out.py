"""`fit --scores`: the held-out scores on the labels as given, in the form of `evaluate`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from endebias.cli.source import Data
from endebias.metrics.scorecard import ALL, Scorecard
from endebias.robust.arguments import first_votes
from endebias.robust.claims import accuracy_interval
from endebias.robust.outcome import Outcome


def write_held_out(path: Path, outcome: Outcome, data: Data) -> None:
    findings, group = outcome.findings, data.examples.group
    scored = findings.unit >= 0
    scores, unit = findings.held_out.T[scored], findings.unit[scored]
    labels, guesses = first_votes(outcome.rows.votes)[scored], scores.argmax(axis=1)
    factor, biases = outcome.real_shares
    group = group and replace(group, codes=group.codes[scored])
    chances = softmax(factor * scores + biases, axis=1)
    card = Scorecard.of(labels, guesses, chances, outcome.classes.tolist(), group)

    # The card takes rows to be independent, which a person's rows are not.
    names = {"label": outcome.classes[labels]}
    names |= {"group": np.array(group.names)[group.codes]} if group else {}
    for place, line in card.lines.iterrows():
        rows = np.all([(names[key] == line[key]) | (line[key] == ALL) for key in names], axis=0)
        right = (guesses == labels)[rows]
        interval = accuracy_interval(right, np.ones(len(right)), unit[rows])
        card.lines.loc[place, ["low", "high"]] = interval[1:]
    card.write(path)
