"""The referee: how far may the model move from the anchor?

It sees held-out scores, the labels as given with any checks in their place, and a few transition
matrices. It never sees which rows were inferred to be wrong.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from endebias.metrics.scores import FEWEST_ROWS
from endebias.robust.cue.values import Cue
from endebias.robust.flips.range import Range
from endebias.robust.opinion import Opinion

STEPS = np.array([0, 0.25, 0.5, 0.75, 1])
CELL_SPREAD = 0.1  # how far a cell's accuracy usually lies from the others'
BENEFIT = 0.04  # of the doubt: the worst cell's accuracy that the second opinion may seem to cost


@dataclass(frozen=True)
class Cells:
    """Cells of class and group. A row's weight in one is its `mass` for the class × `member`."""

    mass: np.ndarray  # classes × rows, perhaps for each of several transition matrices
    member: np.ndarray  # rows × groups

    def within(self, rows: np.ndarray) -> Self:
        return replace(self, member=self.member * rows[:, None])

    @cached_property
    def sizes(self) -> np.ndarray:
        return (self.mass @ self.member).clip(1e-3)

    def recalls(self, chosen: np.ndarray) -> np.ndarray:
        """`chosen` is 1 for the class that a model gives to a row."""
        return (self.mass * chosen) @ self.member / self.sizes

    def variances(self, chosen: np.ndarray) -> np.ndarray:
        recalls, squares = self.recalls(chosen).clip(0.1, 0.9), self.mass**2
        right, wrong = (squares * chosen) @ self.member, (squares * (1 - chosen)) @ self.member
        return (right * (1 - recalls) ** 2 + wrong * recalls**2 + 0.25) / self.sizes**2


def backward_corrected(
    labels: np.ndarray, weights: np.ndarray, group: np.ndarray, transitions: np.ndarray
) -> Cells:
    """Cells whose recalls are unbiased for the true classes (Patrini et al. 2017).

    `labels` is classes × rows, and `transitions` ends in groups × true classes × labels.
    """
    mass = np.empty((len(transitions), *labels.shape), "f4")
    for value, inverse in enumerate(np.linalg.pinv(transitions).swapaxes(0, 1)):
        mass[..., group == value] = inverse.mT @ labels[:, group == value]
    return Cells(mass * weights.astype("f4"), np.eye(group.max() + 1, dtype="f4")[group])


def emptied(labelled: np.ndarray, inferred: np.ndarray) -> np.ndarray:
    """From the cells' sizes: those large enough to score as labelled, and hardly there after."""
    return (labelled >= FEWEST_ROWS) & (inferred < np.minimum(labelled / 4, FEWEST_ROWS))


def choices(scores: np.ndarray) -> np.ndarray:
    return (scores.argmax(axis=0) == np.arange(len(scores))[:, None]).astype("f4")


def worst_cell(scores: np.ndarray, cells: Cells, flips: Range) -> float:
    """Averaged over the transition matrices. A cell that is hard to measure counts as average."""
    chosen = choices(scores)
    recalls, trust = (
        cells.recalls(chosen).clip(0, 1),
        1 / (cells.variances(chosen) + CELL_SPREAD**2),
    )
    usual = np.average(recalls, axis=(1, 2), weights=trust, keepdims=True)
    return (usual + (recalls - usual) * trust * CELL_SPREAD**2).min(axis=(1, 2)) @ flips.weights


def blend(
    anchor: Opinion, second: Opinion, cells: Cells, trains: np.ndarray, flips: Range, blind: bool
) -> tuple[Opinion, float]:
    """The blend with the best worst cell, and the second opinion's share of it.

    It goes at most half way while it is open whether there are many flips or none, or if the flips
    leave it `blind` to a cell. Each fold is scored with the blend that the other folds chose.
    """
    steps = STEPS if flips.decided and not blind else STEPS[STEPS <= 0.5]
    blends = [anchor * (1 - step) + second * step for step in steps]

    def choose(seen: Cells) -> int:
        worst = [worst_cell(each.held_out, seen, flips) for each in blends]
        return int(np.argmax(worst + BENEFIT * steps))

    held_out = sum(blends[choose(cells.within(rows))].held_out * ~rows for rows in trains)
    chosen = choose(cells)
    return replace(blends[chosen], held_out=held_out), float(steps[chosen])


def beats_chance(opinion: Opinion, labels: np.ndarray, cue: Cue) -> bool:
    """Whether, at each value of the cue, the scores go with the labels, or not clearly against.

    Flips weaken that link, but never reverse it.
    """
    return bool((agreement(opinion.held_out, labels, cue.likelihood) > -1).all())


def agreement(scores: np.ndarray, labels: np.ndarray, member: np.ndarray) -> np.ndarray:
    """The covariance of scores and labels within each group, in standard errors."""
    found = []
    for rows in member.T > 0.5:
        a, b = (
            v[:, rows] - v[:, rows].sum(axis=1, keepdims=True) / max(rows.sum(), 1)
            for v in (scores, labels)
        )
        products = (a * b).sum(axis=0)
        found.append(products.sum() / (np.linalg.norm(products) + 1e-12))
    return np.array(found)
