"""The labels, counted by kind: a label together with its annotator and its row's group."""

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
    kept: np.ndarray  # classes × kinds: whether such a vote would be right
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Rows) -> Self:
        row, annotator = np.nonzero(rows.votes >= 0)
        parts = np.array([rows.votes[row, annotator], annotator, rows.attribute[row] + 1])
        kind = numbered(*parts)
        label, who, group = parts[:, np.unique(kind, return_index=True)[1]]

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
            label == np.arange(rows.classes)[:, None],
            rows.weights,
        )
