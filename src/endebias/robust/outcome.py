"""A finished fit, as the classifier, the audit and the command line read it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import calibrate
from endebias.metrics.scores import FEWEST_ROWS
from endebias.robust.claims import held_out_scores
from endebias.robust.cue.values import Cue
from endebias.robust.result import Findings, Result


@dataclass(frozen=True, kw_only=True)
class Outcome(Result):
    """With a line for each row that was learnt from. Arrays are classes × rows."""

    classes: np.ndarray
    rows: Rows  # without their features
    learner: str
    group_names: list[str]
    cue_name: Any  # of the column that a cue turned out to be
    trusted: bool  # whether the user vouched for the labels
    reads: type | None  # a frame or a series, if the user's estimator learnt from the user's own
    cautions: list[str] = field(default_factory=list)

    @cached_property
    def held_out(self) -> pd.DataFrame:
        return held_out_scores(self.rows, self.findings)

    @cached_property
    def real_shares(self) -> tuple[float, np.ndarray]:
        """A factor and biases, for scores under the real shares. Only certain flips count."""
        findings, scored = self.findings, self.findings.unit >= 0
        mass = findings.certain * self.rows.weights
        if not self.judged.any():
            return 1.0, np.log(mass.sum(axis=1) + 1e-9)
        return calibrate(findings.held_out[:, scored], mass[:, scored])[:2]

    @cached_property
    def balanced_cue(self) -> Cue:
        """The cue that was given or taken out, or else one that has a single value."""
        cue = self.findings.cue
        return cue if cue and self.removed else Cue(np.ones((len(self.rows), 1)))

    @cached_property
    def values(self) -> np.ndarray:
        """Each row's chance of each value of that cue: rows × values."""
        return self.balanced_cue.values(self.findings.posterior)

    def flip_rates(self, posterior: np.ndarray) -> np.ndarray:
        """For each true class, the share of its labels that name another."""
        rows = self.rows
        row, annotator = np.nonzero(rows.votes >= 0)
        labels = rows.votes[row, annotator]
        kept = np.bincount(labels, posterior[labels, row] * rows.weights[row], rows.classes)
        given = posterior @ np.bincount(row, rows.weights[row], len(rows))
        return (1 - (kept + 1e-9) / (given + 1e-9)).clip(0)

    @cached_property
    def flip_range(self) -> np.ndarray:
        """Classes × 2. Without a judgement, the rate may be anything."""
        findings = self.findings
        rates = [self.flip_rates(p) for p in (findings.certain, findings.posterior, findings.most)]
        unknown = ~self.judged & (not self.trusted)
        return np.column_stack([np.min(rates, 0), np.where(unknown, 1, np.max(rates, 0))])

    @cached_property
    def wrong_share(self) -> np.ndarray:
        """Of all labels: the estimate, and the fewest and the most that the data allow."""
        findings, weights = self.findings, self.rows.weights / self.rows.weights.sum()
        each = (findings.posterior, findings.certain, findings.most)
        shares = np.array([(p @ weights) @ self.flip_rates(p) for p in each])
        return np.array([shares[0], shares.min(), shares.max()])

    @cached_property
    def reliability(self) -> np.ndarray:
        """Each annotator's share of right labels."""
        votes = self.rows.votes
        row, annotator = np.nonzero(votes >= 0)
        chances = self.findings.posterior[votes[row, annotator], row]
        given = (votes >= 0).sum(axis=0)
        return np.bincount(annotator, chances, votes.shape[1]) / np.where(given, given, np.nan)

    def cell_weights(self, padding: float = FEWEST_ROWS) -> np.ndarray:
        """What each row would weigh in each class, if all cells of class and cue weighed the same.

        The `padding` makes a tiny cell weigh less.
        """
        values = np.eye(self.values.shape[1])[self.values.argmax(axis=1)]
        return 1 / (self.findings.posterior @ values + padding) @ values.T

    @cached_property
    def balanced_mass(self) -> np.ndarray:
        """One weight a row would not do: most of it would go to the likelier, common class."""
        return self.findings.posterior * self.cell_weights(1)

    @cached_property
    def rarity(self) -> np.ndarray:
        return _rarity(self.findings)


def _rarity(findings: Findings) -> np.ndarray:
    """From 0 to 1. Without a cue, a row is unusual in a class if its features point to another."""
    if not (cue := findings.cue):
        return 1 - np.exp(findings.held_out - findings.held_out.max(axis=0))
    shares = cue.shares(findings.posterior)
    typical = shares**2 / shares.max(axis=1, keepdims=True) @ cue.likelihood.T
    return (1 - typical / (shares @ cue.likelihood.T)).clip(0, 1)
