"""Annotators who copy each other."""

import numpy as np
from scipy import sparse

from endebias.data.labels import UNKNOWN

ECHO, FEWEST_SHARED = 0.98, 20  # the agreement of two annotators, and over how many rows


def without_echoes(votes: np.ndarray) -> np.ndarray:
    """Two annotators who never disagree are one opinion, however many rows they share."""
    if votes.shape[1] == 1:
        return votes
    row, who = np.nonzero(votes >= 0)

    def pairs(key: np.ndarray) -> np.ndarray:
        marks = sparse.csr_array((np.ones(len(who)), (who, key)))
        return (marks @ marks.T).toarray()

    shared, agreed = pairs(row), pairs(row * (votes.max() + 1) + votes[row, who])
    votes = votes.copy()
    for first, second in np.argwhere(
        np.triu((shared >= FEWEST_SHARED) & (agreed > ECHO * shared), 1)
    ):
        votes[votes[:, first] == votes[:, second], second] = UNKNOWN
    return votes
