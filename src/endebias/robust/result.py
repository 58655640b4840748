"""What the method learns: a scorer for new rows, and what it found in the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from endebias.robust.cue.values import Cue


@dataclass(frozen=True)
class Scorer:
    """A linear model, plus `factor` × the scores of `model` if the learner was not linear."""

    weights: np.ndarray
    biases: np.ndarray
    model: Callable[[Any], np.ndarray] | None = None
    factor: float = 1.0

    def __call__(self, X: Any, own: Any = None) -> np.ndarray:
        """Rows × classes, with the classes equally common. `own` is as in `Rows`."""
        scores = X @ self.weights.T + self.biases
        if self.model is None:
            return scores
        return scores + self.factor * self.model(X if own is None else own).T


@dataclass(frozen=True)
class Findings:
    """Arrays are classes × rows, and none has used a row's own label except the posteriors."""

    posterior: np.ndarray  # of the true class: what the scorer was trained on
    cautious: np.ndarray  # the same, under the fewest flips that the data allow
    bold: np.ndarray  # and under the most
    belief: np.ndarray  # the chance of each true class by the features alone
    held_out: np.ndarray  # the scorer's scores
    plain: np.ndarray  # those of the same learner with balanced classes, believing every label
    cue: Cue | None = None

    def take(self, rows: np.ndarray) -> Self:
        arrays: dict[str, Any] = {k: v[:, rows] for k, v in vars(self).items() if k != "cue"}
        cue = self.cue and replace(self.cue, likelihood=self.cue.likelihood[rows])
        return replace(self, **arrays, cue=cue)


@dataclass(frozen=True)
class Result:
    scorer: Scorer
    findings: Findings
    learner: str
    judged: np.ndarray  # for each class, whether its labels could be doubted at all
    margins: np.ndarray  # 2 × classes: how far the flip rates may lie below and above
    settled: bool = False  # whether checked rows or second opinions pinned the rates down
    cue_column: int | None = None
