"""Softmax regression, with the ridge that held-out rows prefer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from endebias.robust.learners.base import Design, Fit, Lesson
from endebias.robust.learners.softmax import Loss, fit_softmax, logits, soft_label_loss
from endebias.robust.rows import FOLDS

RIDGES = 10 ** np.arange(-1.5, -7, -0.5)
TIE = 2.0  # a difference in log-likelihood, over all rows, that chance explains
SKILL = 5 * TIE  # and one that it does not


@dataclass(frozen=True)
class Step:
    ridge: float
    theta: np.ndarray  # folds × classes × (columns + 1)
    held_out: np.ndarray
    surprise: float


class Linear:
    name = "linear"

    def cross_fit(self, design: Design, lesson: Lesson) -> Fit:
        loss = soft_label_loss(lesson.mass.astype("f4") * fold_weights(design))
        path = ridge_path(design, loss, lesson.offset, lesson.surprise)
        best = int(np.argmin([step.surprise for step in path]))
        step = path[max(best - lesson.caution, 0)]
        return Fit(step.held_out, partial(_refit, step))


def _refit(step: Step, design: Design, lesson: Lesson) -> np.ndarray:
    loss = soft_label_loss((lesson.mass / lesson.mass.shape[1]).astype("f4"))
    offset = lesson.offset.astype("f4")
    return fit_softmax(design.Z, loss, offset, step.ridge, step.theta.mean(axis=0))


def fold_weights(design: Design) -> np.ndarray:
    """Folds × 1 × rows: an equal share for each row that the fold's model trains on."""
    trains = design.fold != np.arange(FOLDS)[:, None, None]
    return (trains / trains.sum(axis=2, keepdims=True)).astype("f4")


def ridge_path(
    design: Design,
    loss: Loss,
    offset: np.ndarray,
    surprise: Callable[[np.ndarray], float],
    ridges: np.ndarray = RIDGES,
) -> list[Step]:
    """Fits from a strong ridge to a weak one, until the held-out `surprise` stops falling."""
    theta, path = np.zeros((FOLDS, len(offset), design.Z.shape[1] + 1)), []
    for ridge in ridges:
        theta = fit_softmax(design.Z, loss, offset.astype("f4"), ridge, theta)
        held_out = logits(design.Z, theta)[design.fold, :, np.arange(len(design.fold))].T.copy()
        path.append(Step(ridge, theta, held_out, surprise(held_out)))
        values = [step.surprise for step in path]
        rising = values[-1] > min(values) + SKILL
        level = len(values) > 3 and values[-1] > values[-4] - TIE
        if rising or level:
            break
    return path
