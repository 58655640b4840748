"""The labels, counted by kind: a label together with all that may bear on its being wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from endebias.crossfit.rows import Rows


@dataclass(frozen=True)
class Votes:
    counts: sparse.csr_array  # rows × kinds
    label: np.ndarray  # of each kind
    traits: sparse.csr_array  # kinds × (1 + annotators + groups)
    risk: np.ndarray  # of each kind: added to the log-odds of a flip
    allowed: np.ndarray  # classes × rows: minus infinity where a check rules the class out
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Rows, risk: np.ndarray | None = None) -> Self:
        row, annotator = np.nonzero(rows.votes >= 0)
        steps = np.zeros(len(rows), int) if risk is None else np.rint(2 * risk).astype(int)
        parts = np.array([rows.votes[row, annotator], annotator, rows.attribute[row], steps[row]])
        parts -= (lowest := parts.min(axis=1))[:, None]
        codes = np.ravel_multi_index(tuple(parts), tuple(parts.max(axis=1) + 1))
        _, first, kind = np.unique(codes, return_index=True, return_inverse=True)
        label, who, group, step = parts[:, first] + lowest[:, None]

        traits = [np.ones((len(first), 1))]
        if rows.votes.shape[1] > 1:
            traits.append(sparse.eye_array(rows.votes.shape[1], format="csr")[who])
        if (values := rows.attribute.max() + 1) > 1:
            sizes = np.bincount(rows.attribute + 1, rows.weights)[1:]
            traits.append((np.eye(values)[group] - sizes / sizes.sum()) * (group >= 0)[:, None])
        possible = (rows.checked < 0) | (rows.checked == np.arange(rows.classes)[:, None])
        return cls(
            sparse.csr_array((np.ones(len(row)), (row, kind)), shape=(len(rows), len(first))),
            label,
            sparse.hstack([sparse.csr_array(part) for part in traits], format="csr"),
            step / 2,
            np.where(possible, 0.0, -np.inf),
            rows.weights,
        )

    @property
    def kept(self) -> np.ndarray:
        """Classes × kinds: whether such a vote would be right."""
        return self.label == np.arange(len(self.allowed))[:, None]

    @property
    def checked(self) -> np.ndarray:
        return np.flatnonzero(np.isinf(self.allowed).any(axis=0))
