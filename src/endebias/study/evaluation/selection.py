"""Selection rules: worst-group accuracy on the validation rows, by what each knows of them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from endebias.core.data import Truth
from endebias.metrics.scores import worst_group_accuracy

SMALLEST_INFERRED_GROUP = 5


@dataclass(frozen=True)
class Rule:
    labels: np.ndarray
    groups: np.ndarray
    too_small: Collection[int] = ()

    def scores(self, predictions: np.ndarray) -> np.ndarray:
        return worst_group_accuracy(predictions, self.labels, self.groups, self.too_small)


def true_groups(truth: Truth, too_small: Collection[int] = ()) -> Rule:
    """The paper's rule, `groups`: clean labels and true groups."""
    return Rule(truth.target, truth.group, too_small)


def worst_class(noisy_labels: np.ndarray) -> Rule:
    return Rule(noisy_labels, noisy_labels)


def inferred_groups(labels: np.ndarray, cues: np.ndarray) -> Rule:
    """Labels crossed with cues. A group too small to score joins its class's largest."""
    groups = np.unique(np.column_stack([labels, cues]), axis=0, return_inverse=True)[1].ravel()
    small = np.bincount(groups)[groups] < SMALLEST_INFERRED_GROUP
    for label in np.unique(labels[small]):
        groups[small & (labels == label)] = np.bincount(groups[labels == label]).argmax()
    return Rule(labels, groups)


def best(scores: np.ndarray) -> tuple[int, int]:
    """The first trial and epoch of highest score, as positions."""
    trial, epoch = np.unravel_index(scores.argmax(), scores.shape)
    return int(trial), int(epoch)
