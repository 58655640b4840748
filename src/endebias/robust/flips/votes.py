"""The labels, counted by kind: a label together with all that may bear on its being wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from endebias.metrics.eval_set import numbered
from endebias.robust.rows import Rows


@dataclass(frozen=True)
class Votes:
    counts: sparse.csr_array  # rows × kinds
    label: np.ndarray  # of each kind
    traits: sparse.csr_array  # kinds × (1 + annotators + groups)
    risk: np.ndarray  # of each kind: added to the log-odds of a flip
    kept: np.ndarray  # classes × kinds: whether such a vote would be right
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Rows, risk: np.ndarray | None = None) -> Self:
        row, annotator = np.nonzero(rows.votes >= 0)
        parts = np.array([rows.votes[row, annotator], annotator, rows.attribute[row] + 1])
        steps = np.zeros(len(row), int) if risk is None else np.rint(2 * risk[row]).astype(int)
        kind = numbered(*parts, steps - steps.min())
        label, who, group = parts[:, first := np.unique(kind, return_index=True)[1]]

        traits = [np.ones((len(label), 1))]
        if rows.votes.shape[1] > 1:
            traits.append(sparse.eye_array(rows.votes.shape[1], format="csr")[who])
        if (values := rows.attribute.max() + 1) > 1:
            sizes = np.bincount(rows.attribute + 1, rows.weights)[1:]
            traits.append((np.eye(values)[group - 1] - sizes / sizes.sum()) * (group > 0)[:, None])
        return cls(
            sparse.csr_array((np.ones(len(row)), (row, kind)), shape=(len(rows), len(label))),
            label,
            sparse.hstack([sparse.csr_array(part) for part in traits], format="csr"),
            steps[first] / 2,
            label == np.arange(rows.classes)[:, None],
            rows.weights,
        )
