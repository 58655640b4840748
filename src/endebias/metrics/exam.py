"""Labelled rows, and the answers of one model or two."""

from dataclasses import dataclass

import numpy as np

from endebias.data.examples import Coded


@dataclass(frozen=True)
class Answers:
    predictions: np.ndarray  # positions in the classes, or a quantity's values
    probabilities: np.ndarray | None = None


@dataclass(frozen=True)
class Exam:
    labels: np.ndarray
    classes: list[str]  # none for a quantity
    group: Coded | None
    models: list[Answers]  # the model, then any rival

    @property
    def groups(self) -> np.ndarray:
        return self.group.codes if self.group else np.zeros(len(self.labels), int)

    @property
    def shape(self) -> tuple[int, int]:
        """How many groups and classes there are."""
        return len(self.group.names) if self.group else 1, len(self.classes)

    @property
    def opinions(self) -> np.ndarray:
        """Rows × (the label, then each model's class)."""
        return np.column_stack([self.labels, *(model.predictions for model in self.models)])


def numbered(*columns: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of codes that occurs, in sorted order."""
    numbers = np.zeros(len(columns[0]), int)
    for column in columns:
        numbers = np.unique(numbers * (column.max() + 1) + column, return_inverse=True)[1]
    return numbers


def agreement(opinions: np.ndarray) -> np.ndarray:
    """A number for each way in which a row's label and answers can agree."""
    return numbered(*(opinions[:, :, None] == opinions[:, None, :]).argmax(axis=2).T)
