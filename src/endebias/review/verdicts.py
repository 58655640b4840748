"""A verdict on each row, read off a finished fit."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from endebias.robust.outcome import Outcome
from endebias.robust.rows import vote_shares

VERDICTS = ("mislabelled", "check", "rare", "typical", "not_judged")


def proof_needed(rarity: np.ndarray | float) -> np.ndarray | float:
    """The chance of a wrong label above which a row is accused, given its rarity if it is right.

    Plenty of rows can stand in for a typical one, and none for a rare one, so the odds needed
    rise from 1:1 to 3:1.
    """
    return 0.5 + 0.25 * rarity


def given_labels(outcome: Outcome) -> np.ndarray:
    """Each row's label; of several, the commonest, and among those the likeliest."""
    shares = vote_shares(outcome.dataset.votes, len(outcome.classes))
    return (shares + 1e-3 * outcome.posterior).argmax(axis=0)


def verdicts(outcome: Outcome) -> pd.DataFrame:
    """A row is accused only if checks, annotators or evident flips stand behind the doubt."""
    labels, likely, inference = given_labels(outcome), outcome.posterior, outcome.inference
    own, checked = (labels, np.arange(len(labels))), outcome.dataset.is_checked
    unjudged = ~(inference.judged[labels] | checked | outcome.taught)
    chance = _chance_wrong(outcome, labels)
    disputed = (outcome.chances.argmax(axis=0) != labels) & (outcome.plain.argmax(axis=0) != labels)
    settled = checked | outcome.taught | inference.relabelled | outcome.trusted
    proof = proof_needed(outcome.rarity[own] if outcome.balances_cue else 0.0)
    backed = settled | inference.removed | (inference.evident & disputed)
    wrong = backed & (np.minimum(chance, 1 - likely[own]) > proof)
    suspect = (chance > 0.5) | (disputed & ~settled & (not inference.removed))
    others = likely + 1e-3 * outcome.chances
    rivals = np.where(np.arange(len(likely))[:, None] == labels, -1, others).argmax(axis=0)
    rarity = outcome.rarity[np.where(wrong, rivals, labels), own[1]]
    kinds = [unjudged, wrong, suspect, rarity > 0.5]
    return pd.DataFrame(
        {
            "row": own[1],
            "label": outcome.classes[labels],
            "verdict": np.select(kinds, ["not_judged", "mislabelled", "check", "rare"], "typical"),
            "suggested_label": outcome.classes[np.where(suspect & ~unjudged, rivals, labels)],
            "p_mislabelled": chance,
            "rarity": rarity,
        }
    )


def _chance_wrong(outcome: Outcome, labels: np.ndarray) -> np.ndarray:
    """The posterior's, if the model learnt from that.

    Otherwise it only sets the level, as its rates can be far out for one class. The rows are then
    ranked by the plain model's held-out chance of their label.
    """
    own, data, judged = (labels, np.arange(len(labels))), outcome.dataset, outcome.inference.judged
    chances = (1 - outcome.posterior[own]).clip(0, 1).astype(float)
    chances[data.is_checked] = (data.checked != labels)[data.is_checked]
    doubted = ~data.is_checked & (judged[labels] | ~judged.any())
    if outcome.inference.overrules or outcome.taught or outcome.trusted or not doubted.any():
        return chances
    odds = 2 * logit((1 - outcome.chances[own][doubted]).clip(1e-9, 1 - 1e-9))
    share = chances[doubted].mean().clip(1e-3, 0.9)
    chances[doubted] = expit(odds + brentq(lambda b: expit(odds + b).mean() - share, -60, 60))
    return chances
