"""What users read off the findings. Arrays are classes × rows."""

import numpy as np

from endebias.core.scores import FEWEST_ROWS
from endebias.robust.cue.values import Cue
from endebias.robust.result import Findings
from endebias.robust.rows import Rows


def removed(findings: Findings) -> Cue:
    """The cue that was taken out, or else one that has a single value."""
    if findings.cue and findings.cue.strength:
        return findings.cue
    return Cue(np.ones((findings.posterior.shape[1], 1)), 0.0)


def flip_rates(posterior: np.ndarray, rows: Rows) -> np.ndarray:
    """For each true class, the share of its labels that name another."""
    row, annotator = np.nonzero(rows.votes >= 0)
    labels = rows.votes[row, annotator]
    kept = np.bincount(labels, posterior[labels, row] * rows.weights[row], rows.classes)
    given = posterior @ np.bincount(row, rows.weights[row], len(rows))
    return (1 - (kept + 1e-9) / (given + 1e-9)).clip(0)


def reliability(posterior: np.ndarray, rows: Rows) -> np.ndarray:
    row, annotator = np.nonzero(rows.votes >= 0)
    right = np.bincount(annotator, posterior[rows.votes[row, annotator], row], rows.votes.shape[1])
    given = (rows.votes >= 0).sum(axis=0)
    return right / np.where(given, given, np.nan)


def cell_weights(posterior: np.ndarray, cue: Cue) -> np.ndarray:
    """What each row would weigh in each class, if all cells of class and cue weighed the same.

    A cell too small to score weighs less.
    """
    values = cue.values(posterior)
    return 1 / (posterior @ values + FEWEST_ROWS) @ values.T


def balanced_mass(posterior: np.ndarray, cue: Cue) -> np.ndarray:
    """Each row's weight on each class.

    One weight a row would not do: most of it would go to the row's likelier, common class.
    """
    values = cue.values(posterior).argmax(axis=1)
    cells = np.eye(values.max() + 1)[values].T @ posterior.T
    whole, by_class = (
        posterior / (cells[values].T + 1),
        posterior / (cells.sum(axis=0)[:, None] + 1),
    )
    return whole**cue.strength * by_class ** (1 - cue.strength)


def rarity(findings: Findings) -> np.ndarray:
    """From 0 to 1. Without a cue, a row is unusual in a class if its features point to another."""
    if not (cue := findings.cue):
        return 1 - np.exp(findings.held_out - findings.held_out.max(axis=0))
    shares = cue.shares(findings.posterior)
    typical = shares**2 / shares.max(axis=1, keepdims=True) @ cue.likelihood.T
    return (1 - typical / (shares @ cue.likelihood.T)).clip(0, 1)
