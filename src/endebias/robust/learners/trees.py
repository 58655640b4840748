"""LightGBM's boosted trees, with the number of rounds that held-out rows prefer."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import lightgbm
import numpy as np

from endebias.core.layers import tree_scores
from endebias.robust.learners.base import Design, Fit, Lesson
from endebias.robust.learners.softmax import soft_label_loss
from endebias.robust.rows import FOLDS

SETTINGS = {"num_leaves": 8, "min_data_in_leaf": 20, "lambda_l2": 10.0, "learning_rate": 0.1}
QUIET = {"objective": "none", "verbose": -1, "deterministic": True, "force_col_wise": True}
STRIDE, MOST_ROUNDS = 10, 1000


@dataclass(frozen=True)
class Forest:
    booster: lightgbm.Booster

    def __call__(self, X: Any) -> np.ndarray:
        return tree_scores(self.booster, X).T


class Trees:
    name = "trees"

    def cross_fit(self, design: Design, lesson: Lesson) -> Fit:
        parts = [design.fold == fold for fold in range(FOLDS)]
        growers = [_Grower(design.X[~p], lesson.mass[:, ~p], lesson.offset[:, ~p]) for p in parts]
        queries, loss = [design.X[part] for part in parts], soft_label_loss(lesson.mass)
        scores, start = np.zeros(lesson.mass.shape), _start(lesson.mass, lesson.offset)
        best = (np.inf, 0, scores)
        for rounds in range(STRIDE, MOST_ROUNDS + 1, STRIDE):
            scores = scores.copy()
            for grower, part, query in zip(growers, parts, queries, strict=True):
                scores[:, part] += grower.grow(STRIDE, query)
            if (surprise := loss(scores + start)[0]) < best[0] - 1:  # by more than rounding
                best = (surprise, rounds, scores)
            elif rounds >= best[1] + 2 * STRIDE:
                break
        return Fit(best[2], partial(_refit, best[1]))


def _refit(rounds: int, design: Design, lesson: Lesson) -> Forest:
    grower = _Grower(design.X, lesson.mass, lesson.offset)
    grower.grow(rounds, design.X[:1])
    return Forest(grower.booster)


def _start(mass: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return offset + np.log(mass.mean(axis=1, keepdims=True) + 1e-9)


class _Grower:
    """Our own gradients, as LightGBM's take no soft labels for several classes."""

    def __init__(self, X: Any, mass: np.ndarray, offset: np.ndarray) -> None:
        self.mass, self.start, self.total = mass, _start(mass, offset), mass.sum(axis=0)
        self.outputs = len(mass) if len(mass) > 2 else 1
        settings = SETTINGS | QUIET | {"num_class": self.outputs, "feature_pre_filter": False}
        rows = lightgbm.Dataset(X, np.zeros(X.shape[0]), params=settings)
        self.booster = lightgbm.Booster(settings, rows)

    def grow(self, rounds: int, queries: Any) -> np.ndarray:
        """What the new trees add to the scores of `queries`."""
        before = self.booster.current_iteration()
        for _ in range(rounds):
            self.booster.update(fobj=self._gradients)
        if self.booster.current_iteration() == before:  # No split was left to make.
            return np.zeros(1)
        return tree_scores(self.booster, queries, before).T

    def _gradients(self, raw: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        scores = self.start.copy()
        scores[-self.outputs :] += raw.T
        odds = np.exp(scores - scores.max(axis=0))
        p = odds / odds.sum(axis=0)
        slope, curvature = p * self.total - self.mass, p * (1 - p) * self.total
        return slope[-self.outputs :].T.squeeze(), curvature[-self.outputs :].T.squeeze()
