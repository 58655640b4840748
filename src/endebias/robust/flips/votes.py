"""The labels in long form, one entry for each that was given."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from endebias.robust.rows import Rows


@dataclass(frozen=True)
class Votes:
    """Every label that was given, with what may bear on its being wrong."""

    label: np.ndarray
    row: np.ndarray
    of_row: sparse.csr_array  # votes × rows
    traits: sparse.csr_array  # votes × (1 + annotators + groups)
    risk: np.ndarray  # added to the log-odds of a flip
    allowed: np.ndarray  # classes × rows: minus infinity where a check rules the class out
    weights: np.ndarray

    @classmethod
    def of(
        cls, rows: Rows, groups: np.ndarray | None = None, risk: np.ndarray | None = None
    ) -> Self:
        row, annotator = np.nonzero(rows.votes >= 0)
        traits = [sparse.csr_array(np.ones((len(row), 1))), one_hot(annotator, rows.votes.shape[1])]
        traits = traits[: 1 + (rows.votes.shape[1] > 1)]
        traits += [] if groups is None else [sparse.csr_array(groups[row] - groups.mean(axis=0))]
        possible = (rows.checked < 0) | (rows.checked == np.arange(rows.classes)[:, None])
        return cls(
            rows.votes[row, annotator],
            row,
            one_hot(row, len(rows)),
            sparse.hstack(traits, format="csr"),
            np.zeros(len(row)) if risk is None else risk[row],
            np.where(possible, 0.0, -np.inf),
            rows.weights,
        )

    @property
    def kept(self) -> np.ndarray:
        """Classes × votes: whether the vote would be right."""
        return self.label == np.arange(len(self.allowed))[:, None]


def one_hot(codes: np.ndarray, width: int) -> sparse.csr_array:
    ones = np.ones(len(codes))
    return sparse.csr_array((ones, (np.arange(len(codes)), codes)), shape=(len(codes), width))
