"""The groups that matter, each with its size, classes, noise and held-out accuracy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from endebias.metrics.scores import FEWEST_ROWS
from endebias.review import naming
from endebias.review.traits import Columns, Trait, traits
from endebias.review.verdicts import given_labels
from endebias.robust.outcome import Outcome

MOST_SEARCHED = 15_000  # rows
EXAMPLES = 4  # rows of each class, for each group
FIELDS = [
    "kind",
    "description",
    "rows",
    "class_shares",
    "noise",
    "weakest_class",
    "before",
    "after",
    "examples",
]


def group_values(outcome: Outcome) -> np.ndarray:
    """Each row's value of the attribute or cue, even if that cue was left in."""
    if outcome.cue is None:
        return np.zeros(len(outcome.dataset), int)
    return outcome.cue.values(outcome.posterior).argmax(axis=1)


@dataclass(frozen=True)
class Searched:
    """The rows among which groups are sought and measured. Arrays end in those rows."""

    classes: np.ndarray  # as the model learnt them
    doubt: np.ndarray  # the chance that a label is wrong
    plain: np.ndarray
    held_out: np.ndarray
    labels: np.ndarray
    clarity: np.ndarray  # of each row's value of the cue


def groups_table(
    outcome: Outcome, columns: Columns
) -> tuple[pd.DataFrame, list[np.ndarray], pd.DataFrame]:
    """The groups, each one's rows, and the held-out scores of the plain model and of ours."""
    scored = np.flatnonzero(outcome.position % (len(outcome.dataset) // MOST_SEARCHED + 1) == 0)
    clarity = outcome.cue.likelihood.max(axis=1) if outcome.cue else np.ones(len(outcome.dataset))
    doubt = 1 - outcome.posterior[labels := given_labels(outcome), np.arange(len(clarity))]
    parts = outcome.targets, doubt, outcome.plain, outcome.held_out, labels, clarity
    some = Searched(*(part[..., scored] for part in parts))
    known = traits(columns, scored) if outcome.inference.judged.any() else []
    sampled = [replace(trait, rows=trait.rows[scored]) for trait in known]
    named = list(_named(outcome, group_values(outcome), scored, sampled))
    weak = [
        (
            "weak",
            " and ".join(known[i].text for i in chosen),
            np.all([known[i].rows for i in chosen], 0),
        )
        for chosen in naming.weak_groups(sampled, some.classes, some.plain.argmax(axis=0))
    ]
    lines = [
        {"kind": kind, "description": text, "rows": rows.sum()}
        | _measure(some, rows[scored], outcome.classes)
        | {"examples": scored[_examples(some, rows[scored], kind)].tolist()}
        for kind, text, rows in [*named, *weak]
    ]
    scores = _scores(some, [rows[scored] for *_, rows in named or weak])
    return pd.DataFrame(lines, columns=FIELDS), [rows for *_, rows in [*named, *weak]], scores


def _named(
    outcome: Outcome, values: np.ndarray, scored: np.ndarray, known: list[Trait]
) -> Iterator[tuple[str, str, np.ndarray]]:
    for value in np.unique(values[scored]) if outcome.cue else []:
        rows = values == value
        if len(outcome.group_names) > 1:
            yield "given", outcome.group_names[value], rows
        else:
            yield "cue", naming.describe(rows[scored], known) or f"value {value} of the cue", rows


def _recalls(some: Searched, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of each inferred true class in `rows`; NaN for one too small to score, unless all are."""
    mass = some.classes[:, rows]
    right = scores[:, rows].argmax(axis=0) == np.arange(len(mass))[:, None]
    sizes = mass.sum(axis=1)
    enough = sizes >= min(FEWEST_ROWS, sizes.max())
    return np.where(enough, (mass * right).sum(axis=1) / (sizes + 1e-9), np.nan)


def _measure(some: Searched, rows: np.ndarray, classes: np.ndarray) -> dict[str, Any]:
    before, after = (_recalls(some, s, rows) for s in (some.plain, some.held_out))
    weakest, shares = np.nanargmin(before), some.classes[:, rows].mean(axis=1)
    return {
        "class_shares": dict(zip(classes.tolist(), shares.round(3).tolist(), strict=True)),
        "noise": some.doubt[rows].mean(),
        "weakest_class": classes[weakest],
        "before": before[weakest],
        "after": after[weakest],
    }


def _examples(some: Searched, rows: np.ndarray, kind: str) -> np.ndarray:
    """The clearest members from each of the main classes: what they share is the group."""
    clear = some.classes * rows
    if kind == "cue":
        clear = clear * some.clarity
    classes = np.argsort(-clear.sum(axis=1), kind="stable")[:2]
    best = [np.argsort(-clear[c], kind="stable")[:EXAMPLES] for c in classes]
    return np.concatenate([top[clear[c, top] > 0.5] for c, top in zip(classes, best, strict=True)])


def _scores(some: Searched, groups: list[np.ndarray]) -> pd.DataFrame:
    labels = some.labels
    everyone, lines = np.ones(len(labels), bool), {}
    for name, scores in (("plain", some.plain), ("robust", some.held_out)):
        guesses = scores.argmax(axis=0)
        big = [rows for rows in groups if some.classes[:, rows].sum(axis=1).max() >= FEWEST_ROWS]
        lines[name] = {
            "accuracy": some.classes[guesses, np.arange(len(labels))].mean(),
            "balanced_accuracy": np.nanmean(_recalls(some, scores, everyone)),
            "worst_group": min(
                np.nanmin(_recalls(some, scores, rows)) for rows in [everyone, *big]
            ),
            "agreement_with_labels": (guesses == labels).mean(),
        }
    return pd.DataFrame(lines).T
