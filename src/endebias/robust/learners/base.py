"""What every learner is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from endebias.robust.learners.softmax import calibrate


@dataclass(frozen=True)
class Design:
    """The rows as given (`X`) and as principal components (`Z`), and each one's fold."""

    X: Any
    Z: Any
    fold: np.ndarray
    seed: int
    own: Any = None  # as in `Rows`


@dataclass(frozen=True)
class Lesson:
    """Each row's weight on each class, and scores that come free and need not be learnt."""

    mass: np.ndarray
    offset: np.ndarray
    caution: int = 0  # steps towards a simpler model: soft labels flatter one that can mimic them

    def surprise(self, scores: np.ndarray) -> float:
        """Minus the log-likelihood of the lesson, once `scores` are scaled to suit it."""
        return calibrate(scores, self.mass, self.offset)[2] * self.mass.sum()


# Weights over `Z` as classes × (columns + 1), or else a function from `X` to classes × rows.
Model = np.ndarray | Callable[[Any], np.ndarray]


@dataclass(frozen=True)
class Fit:
    held_out: np.ndarray  # each row's scores from a model that did not see it: classes × rows
    refit: Callable[[Design, Lesson], Model]  # with the same settings, on any rows


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    def cross_fit(self, design: Design, lesson: Lesson) -> Fit: ...
