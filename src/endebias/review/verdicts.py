"""A verdict on each row, read off a fitted `RobustClassifier`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from endebias.robust import summaries
from endebias.robust.classifier import RobustClassifier

VERDICTS = ("mislabelled", "check", "rare", "typical", "not_judged")


def proof_needed(rarity: np.ndarray | float) -> np.ndarray | float:
    """The chance of a wrong label above which a row is accused, given its rarity if it is right.

    Plenty of rows can stand in for a typical one, and none for a rare one, so the odds needed
    rise from 1:1 to 3:1.
    """
    return 0.5 + 0.25 * rarity


def chances(model: RobustClassifier) -> np.ndarray:
    """Of each true class, as classes × rows, averaged over the range of the flip rates."""
    findings = model._result.findings
    return (findings.cautious + 2 * findings.posterior + findings.bold) / 4


def given_labels(model: RobustClassifier) -> np.ndarray:
    """Each row's label; of several, the commonest, and among those the likeliest."""
    rows = model._rows
    votes = replace(rows, checked=np.full(len(rows), -1)).shares
    return (votes + 1e-3 * model.posterior_.T).argmax(axis=0)


def verdicts(model: RobustClassifier) -> pd.DataFrame:
    """A row is accused only if even the fewest flips that the data allow condemn it."""
    findings, labels, likely = model._result.findings, given_labels(model), chances(model)
    own, checked = (labels, np.arange(len(labels))), model._rows.checked
    unjudged = ~model._result.judged[labels] & (checked < 0)
    proof = proof_needed(model.rarity_.T[own] if findings.cue else 0.0)
    wrong = 1 - findings.cautious[own] > proof
    suspect = (1 - findings.posterior[own] > 0.5) | (_disputed(model, labels) & (checked < 0))
    rivals = np.where(np.arange(len(likely))[:, None] == labels, -1, likely).argmax(axis=0)
    suggested = np.where(wrong | (suspect & ~unjudged), rivals, labels)
    rarity = model.rarity_[own[1], np.where(wrong, rivals, labels)]
    kinds = [unjudged & ~wrong, wrong, suspect, rarity > 0.5]
    return pd.DataFrame(
        {
            "row": own[1],
            "label": model.classes_[labels],
            "verdict": np.select(kinds, ["not_judged", "mislabelled", "check", "rare"], "typical"),
            "suggested_label": model.classes_[suggested],
            "p_mislabelled": (1 - likely[own]).clip(0, 1),
            "rarity": rarity,
        }
    )


def _disputed(model: RobustClassifier, labels: np.ndarray) -> np.ndarray:
    """Where the features point to another class, whether or not its being commoner counts."""
    belief = model._result.findings.belief
    if model._result.settled:  # Evidence has then told flips from doubt.
        return np.zeros(len(labels), bool)
    balanced = belief / (belief.mean(axis=1, keepdims=True) + 1e-12)
    return (belief.argmax(axis=0) != labels) & (balanced.argmax(axis=0) != labels)


def review_order(model: RobustClassifier) -> np.ndarray:
    """The unchecked rows, from the one whose check would most change what the model learns."""
    findings, likely = model._result.findings, chances(model)
    weights = summaries.cell_weights(findings.posterior, summaries.removed(findings))
    worth = (likely * (1 - likely) * weights**2).sum(axis=0)
    order = np.argsort(-worth, kind="stable")
    return order[model._rows.checked[order] < 0]
