"""P(true class | inputs, label), learnt from checked rows.

The checks weigh the sources, such as the labels and a model's held-out guesses. A Gaussian process
then learns what the sources miss: rows that are alike, and share a label, are wrong alike. Last, a
logistic regression turns its scores into probabilities. Arrays are classes × rows.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize, nnls
from scipy.special import softmax
from sklearn.utils import gen_batches

from endebias.crossfit.softmax import soft_label_loss
from endebias.robust.checks.checked import Checked
from endebias.robust.checks.likeness import Likeness
from endebias.robust.inference import Inference
from endebias.robust.rows import Rows

MOST_CHECKS = 800  # that teach, as the cost grows with their cube
VARIANCES = (0, 0.05, 0.3, 1, 3)  # that are tried for each kernel
# Before any check, the logistic regression's weights on the process, the inference and the label.
BY_LABELS, BY_INFERENCE = (3, 0, 3), (0, 5, 0)
NEGLIGIBLE = 0.03  # of a row's best chance. Over many rows, it would still swamp a rare class.
BATCH = 4000


@dataclass(frozen=True)
class Sources:
    rows: Rows
    opinions: np.ndarray  # sources × classes × rows, centred. The first is believed without checks.
    guess: np.ndarray  # the plain model's held-out chances, centred and of mean length 1
    inference: Inference
    likeness: Likeness

    @classmethod
    def of(
        cls, rows: Rows, inference: Inference, chances: np.ndarray, others: list[np.ndarray]
    ) -> Self:
        first = [rows.shares, inference.posterior][:: -1 if inference.overrules else 1]
        opinions = np.array([*first, *others, chances], "f4")
        opinions -= opinions.mean(axis=2, keepdims=True)
        guess = opinions[-1] / np.sqrt((opinions[-1] ** 2).sum(axis=0).mean() + 1e-9)
        return cls(rows, opinions, guess, inference, Likeness.of(rows.design))

    def kernels(self, some: Any, checked: np.ndarray) -> np.ndarray:
        """Alike, alike with the same label, the same label, and the same guess."""
        labels, group = self.rows.shares, self.rows.attribute
        same = labels[:, some].T @ labels[:, checked]
        same[group[some, None] != group[checked]] /= 2
        alike = self.likeness(some, checked)
        return np.array([alike, alike * same, same, self.guess[:, some].T @ self.guess[:, checked]])

    def mean(self, trust: np.ndarray, some: Any) -> np.ndarray:
        shares = self.rows.shares.mean(axis=1, keepdims=True)
        return shares + np.tensordot(trust, self.opinions[..., some], 1)

    def beside(self, scores: np.ndarray, some: Any) -> np.ndarray:
        """What the logistic regression reads, each on a scale of about 1."""
        inferred = np.log(self.inference.posterior[:, some] + 1e-3) / BY_INFERENCE[1]
        return np.array([scores, inferred, self.rows.shares[:, some]])


@dataclass(frozen=True)
class LabelModel:
    trust: np.ndarray  # in each source
    variances: np.ndarray  # of each kernel
    duals: np.ndarray  # classes × checks, and 0 for a check that it has not seen
    weights: np.ndarray  # of the logistic regression

    @classmethod
    def fit(cls, sources: Sources, checks: Checked, kernels: np.ndarray, seen: np.ndarray) -> Self:
        rows, truth = checks.rows[seen], checks.truth[:, seen]
        shares = sources.mean(np.zeros(len(sources.opinions)), rows)
        trust = _trust(sources.opinions[..., rows], truth - shares)
        residual = (truth - sources.mean(trust, rows)).T
        kernels = kernels[:, seen][..., seen].astype(float)
        variances = _likeliest(kernels, residual)
        inverse = cho_solve(_factor(variances, kernels), np.eye(len(rows)))
        duals = np.zeros(checks.truth.shape, "f4")
        duals[:, seen] = (inverse @ residual).T
        left_out = sources.beside(truth - duals[:, seen] / inverse.diagonal(), rows)
        prior = np.array(BY_INFERENCE if sources.inference.overrules else BY_LABELS)
        return cls(trust, variances, duals, _logistic(left_out, truth, prior))

    def __call__(self, sources: Sources, some: slice, kernels: np.ndarray) -> np.ndarray:
        kernel = np.tensordot(self.variances.astype("f4"), kernels, 1)
        scores = sources.mean(self.trust, some) + self.duals @ kernel.T
        chances = softmax(np.tensordot(self.weights, sources.beside(scores, some), 1), axis=0)
        chances *= chances >= NEGLIGIBLE * chances.max(axis=0)
        return chances / chances.sum(axis=0)


def true_classes(sources: Sources, checks: Checked) -> np.ndarray:
    """The posterior by all the checks, and then by those outside each fold in turn."""
    checks = checks.at_most(MOST_CHECKS)
    kernels = sources.kernels(checks.rows, checks.rows)
    models = [LabelModel.fit(sources, checks, kernels, seen) for seen in checks.views(sources.rows)]
    found = np.empty((len(models), *sources.guess.shape), "f4")
    for batch in gen_batches(len(sources.rows), BATCH):
        kernels = sources.kernels(batch, checks.rows)
        found[..., batch] = [model(sources, batch, kernels) for model in models]
    return found


def _trust(opinions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Non-negative least squares, with a few checks' worth of trust in the first source alone."""
    prior = np.eye(len(opinions))
    design = np.vstack([opinions.reshape(len(opinions), -1).T, prior])
    return nnls(design, np.append(truth.ravel(), prior[0]))[0]


def _factor(variances: np.ndarray, kernels: np.ndarray) -> Any:
    matrix = np.tensordot(variances, kernels, 1) + np.eye(kernels.shape[1])
    return cho_factor(matrix, check_finite=False)


def _likeliest(kernels: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """The variances with the best marginal likelihood, sought one at a time."""

    def loss(variances: np.ndarray) -> float:
        factor = _factor(variances, kernels)
        squares = (residual * cho_solve(factor, residual, check_finite=False)).sum()
        return len(residual) * np.log(squares + 1e-9) + 2 * np.log(factor[0].diagonal()).sum()

    best = np.zeros(len(kernels))
    for at in (*range(len(kernels)), 0, 1):
        best = min((np.where(np.arange(len(best)) == at, v, best) for v in VARIANCES), key=loss)
    return best


def _logistic(inputs: np.ndarray, truth: np.ndarray, prior: np.ndarray) -> np.ndarray:
    cross_entropy = soft_label_loss(truth)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (value, slope), gap = cross_entropy(np.tensordot(weights, inputs, 1)), weights - prior
        return value + gap @ gap / 2, np.tensordot(inputs, slope, 2) + gap

    return minimize(objective, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * 3).x
