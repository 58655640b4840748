"""What a contestant gets, and what it gives. `study.common.privileges` has what else it may ask."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Seen:
    X: pd.DataFrame | np.ndarray  # a table is a frame of numbers, and an embedding an array
    labels: np.ndarray  # as given: a class's number, or a quantity
    people: np.ndarray | None  # whose each row is, where some have several
    test: pd.DataFrame | np.ndarray  # the test rows' inputs
    seed: int
    raw: pd.DataFrame | np.ndarray  # X as the file has it: texts, categories, dates and gaps
    raw_test: pd.DataFrame | np.ndarray
    names: np.ndarray  # of the classes

    @property
    def classes(self) -> int:
        """0 for a quantity."""
        return len(self.names)

    @property
    def is_table(self) -> bool:
        return isinstance(self.X, pd.DataFrame)


class Reviewer:
    """Tells the truth about the training rows that a contestant picks, within a budget."""

    def __init__(self, budget: int, truth: np.ndarray) -> None:
        self.budget, self._truth = budget, truth
        self._asked = np.zeros(len(truth), bool)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        self._asked[rows] = True
        if self._asked.sum() > self.budget:
            raise ValueError(f"{self._asked.sum()} rows were checked, of {self.budget} allowed.")
        return self._truth[rows]


class Answer(TypedDict, total=False):
    """Each part is optional. A contestant that does not suit a draw answers nothing."""

    test: np.ndarray  # (test rows, classes) probabilities, or each test row's quantity
    chances: np.ndarray  # for the AUC, if `test` takes the classes to be equally common
    suspicion: np.ndarray  # for each training row: the higher, the likelier its label is wrong
    merged: np.ndarray  # each training row's class, from several annotators' labels

    # Claims, each an estimate and the ends of its 95% interval.
    noise: np.ndarray  # the share of wrong training labels
    claimed_accuracy: np.ndarray  # on new rows that are labelled alike
    claimed_balanced: np.ndarray
    claimed_worst_group: np.ndarray
    true_accuracy: np.ndarray  # on their true labels
    true_balanced: np.ndarray
    true_worst_group: np.ndarray

    # With these two models' classes for the training rows, the claims are about the first.
    held_out: np.ndarray
    rival: np.ndarray
    true_gain: np.ndarray  # its true accuracy less the rival's
