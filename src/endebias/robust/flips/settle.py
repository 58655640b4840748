"""Without evidence, flips cannot be told from doubt. Settle on rates, and give their range."""

from dataclasses import dataclass

import numpy as np

from endebias.robust.flips.model import Flips, fit_flips
from endebias.robust.flips.votes import Votes
from endebias.robust.learners.linear import SKILL

CLEAREST = 0.2  # the share of a class's rows that are taken to leave no doubt
IMPLAUSIBLE = 2 / 3  # of the flips in random labels; more than that need evidence
FEWEST_CHECKS = 50  # to settle the rates


@dataclass(frozen=True)
class Settled:
    flips: Flips
    fewest: Flips  # at the low end of the range
    most: Flips
    below: np.ndarray  # how far each class's rate may lie below the estimate
    above: np.ndarray
    by_evidence: bool


def doubt(flips: Flips) -> np.ndarray:
    """The share of each true class that the features alone would take for another."""
    chances = np.exp(flips.belief)
    guess = (chances / (chances.mean(axis=1, keepdims=True) + 1e-12)).argmax(axis=0)
    right = guess == np.arange(len(chances))[:, None]
    return 1 - (chances * right).sum(axis=1) / (chances.sum(axis=1) + 1e-12)


def settle(flips: Flips, votes: Votes) -> Settled:
    """Checked rows or second opinions settle the rates. Else only what classes share is trusted.

    A class whose rate stands out by less than its doubt may just be hard to predict.
    """
    rates, unsure = flips.usual, doubt(flips)
    checks = np.isinf(votes.allowed).any(axis=0).sum() + (np.bincount(votes.row) > 1).sum()
    if checks >= FEWEST_CHECKS:
        error = 2 * np.sqrt((rates * (1 - rates) + 0.01) * len(rates) / checks)
        return Settled(flips, flips, flips, error, error, True)

    # Disputes among the clearest rows overstate the flips, and the fitted curve understates them.
    shared = (_disputed(flips, votes).min() + rates.min()) / 2
    used = np.maximum(shared, rates - unsure)
    fewest = (np.minimum(used, rates) - unsure / 2).clip(0)
    chance = 1 - 1 / len(rates)
    if shared > IMPLAUSIBLE * chance and _gain_over_no_flips(flips, votes) < SKILL:
        fewest = np.zeros_like(rates)  # One weak yes-or-no predictor looks just the same.
    # Labels that are hardly better than chance would say nothing of the classes.
    most = np.maximum(np.minimum(used + unsure, 0.8 * chance), used)
    usual, low, high = (fit_flips(flips.witnesses, votes, held) for held in (used, fewest, most))
    return Settled(usual, low, high, used - fewest, most - used, False)


def _gain_over_no_flips(flips: Flips, votes: Votes) -> float:
    return fit_flips(flips.witnesses, votes, np.zeros(len(flips.usual))).surprise - flips.surprise


def _disputed(flips: Flips, votes: Votes) -> np.ndarray:
    """The share of other labels among the rows that most clearly belong to each class."""
    shares = []
    for label, belief in enumerate(flips.belief[:, votes.row]):
        count = max(30, int(CLEAREST * np.exp(belief).sum()))
        shares.append((votes.label[np.argsort(-belief, kind="stable")[:count]] != label).mean())
    return np.array(shares)
