"""Learners that are not linear: boosted trees, a user's estimator, or a user's probabilities."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from endebias.crossfit.rows import Rows

Model = Callable[[Any], np.ndarray]  # from inputs to scores, as classes × rows
Refit = Callable[[Rows, np.ndarray], Model]  # with the settings that were found, on any rows


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    def cross_fit(self, rows: Rows, mass: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, Refit]:
        """Each row's held-out scores. `mass` is each row's weight on each class."""
