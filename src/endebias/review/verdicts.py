"""A verdict on each row, read off a finished fit."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax

from endebias.crossfit.softmax import calibrate
from endebias.robust.outcome import Outcome

VERDICTS = ("mislabelled", "check", "rare", "typical", "not_judged")


def proof_needed(rarity: np.ndarray | float) -> np.ndarray | float:
    """The chance of a wrong label above which a row is accused, given its rarity if it is right.

    Plenty of rows can stand in for a typical one, and none for a rare one, so the odds needed
    rise from 1:1 to 3:1.
    """
    return 0.5 + 0.25 * rarity


def given_labels(outcome: Outcome) -> np.ndarray:
    """Each row's label; of several, the commonest, and among those the likeliest."""
    rows = outcome.rows
    votes = replace(rows, checked=np.full(len(rows), -1)).shares
    return (votes + 1e-3 * outcome.findings.posterior).argmax(axis=0)


def verdicts(outcome: Outcome) -> pd.DataFrame:
    """A row is accused only if even the fewest flips that the data allow cast real doubt on it."""
    findings, labels, likely = outcome.findings, given_labels(outcome), outcome.findings.posterior
    own, checked = (labels, np.arange(len(labels))), outcome.rows.checked
    unjudged = ~outcome.judged[labels] & (checked < 0)
    proof = proof_needed(outcome.rarity[own] if outcome.removed else 0.0)
    wrong = (1 - findings.posterior[own] > proof) & (1 - findings.certain[own] > proof / 3)
    suspect = (1 - findings.posterior[own] > 0.5) | (_disputed(outcome, labels) & (checked < 0))
    rivals = np.where(np.arange(len(likely))[:, None] == labels, -1, likely).argmax(axis=0)
    suggested = np.where(wrong | (suspect & ~unjudged), rivals, labels)
    rarity = outcome.rarity[np.where(wrong, rivals, labels), own[1]]
    kinds = [unjudged & ~wrong, wrong, suspect, rarity > 0.5]
    return pd.DataFrame(
        {
            "row": own[1],
            "label": outcome.classes[labels],
            "verdict": np.select(kinds, ["not_judged", "mislabelled", "check", "rare"], "typical"),
            "suggested_label": outcome.classes[suggested],
            "p_mislabelled": _chance_wrong(outcome, labels),
            "rarity": rarity,
        }
    )


def _chance_wrong(outcome: Outcome, labels: np.ndarray) -> np.ndarray:
    """The posterior's, with the plain model's doubt of the label as a second opinion.

    Flip rates that rest on the features alone can be far out for one class, and the plain model
    needs none. It is not asked where there is a cue, as it would accuse the rare rows.
    """
    findings, rows, own = outcome.findings, outcome.rows, (labels, np.arange(len(labels)))
    chances = (1 - findings.posterior[own]).clip(0, 1)
    doubted = (rows.checked < 0) & (outcome.judged[labels] | ~outcome.judged.any())
    if outcome.removed or outcome.settled or outcome.trusted or not doubted.any():
        return chances
    factor, biases, _ = calibrate(findings.plain, rows.shares * rows.weights)
    plain = 1 - softmax(factor * findings.plain + biases[:, None], axis=0)[own]
    ours, theirs = (logit(p[doubted].clip(1e-9, 1 - 1e-9)) for p in (chances, plain))
    odds, share = ours / 2 + theirs, chances[doubted].mean().clip(1e-3, 0.9)
    chances[doubted] = expit(odds + brentq(lambda b: expit(odds + b).mean() - share, -60, 60))
    return chances


def _disputed(outcome: Outcome, labels: np.ndarray) -> np.ndarray:
    """Where the features point to another class, whether or not its being commoner counts."""
    prior = outcome.findings.prior
    if outcome.settled:  # Evidence has then told flips from doubt.
        return np.zeros(len(labels), bool)
    balanced = prior / (prior.mean(axis=1, keepdims=True) + 1e-12)
    return (prior.argmax(axis=0) != labels) & (balanced.argmax(axis=0) != labels)


def review_order(outcome: Outcome) -> np.ndarray:
    """The unchecked rows, from the one whose check would most change what the model learns."""
    likely, weights = outcome.findings.posterior, outcome.cell_weights()
    worth = (likely * (1 - likely) * weights**2).sum(axis=0)
    order = np.argsort(-worth, kind="stable")
    return order[outcome.rows.checked[order] < 0]
