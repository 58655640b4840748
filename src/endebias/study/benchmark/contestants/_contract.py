"""What a contestant gets, and what it gives. `study.common.privileges` has what else it may ask."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Seen:
    X: pd.DataFrame | np.ndarray  # a table is a frame of numbers, and an embedding an array
    labels: np.ndarray  # as given
    people: np.ndarray | None  # whose each row is, where some have several
    test: pd.DataFrame | np.ndarray  # the test rows' inputs
    classes: int
    seed: int

    @property
    def is_table(self) -> bool:
        return isinstance(self.X, pd.DataFrame)


class Answer(TypedDict, total=False):
    """All but `test` are optional. A contestant that does not suit a draw answers nothing."""

    test: np.ndarray  # (test rows, classes): probabilities, whose largest is the prediction
    counts: np.ndarray  # how many test rows it expects in each class
    suspicion: np.ndarray  # for each training row: the higher, the likelier its label is wrong
    flagged: np.ndarray  # the training rows that it would have a person look at
    merged: np.ndarray  # each training row's class, from several annotators' labels
    noise: np.ndarray  # the share of wrong labels: its estimate, low and high
    # Scores that it claims on new rows labelled alike: each an estimate, low and high.
    claimed_accuracy: np.ndarray
    claimed_balanced: np.ndarray
    claimed_worst_group: np.ndarray
    warned: np.ndarray  # whether it warned the user
