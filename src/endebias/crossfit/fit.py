"""Cross-fitting: every row is scored by a model that has not seen its fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol, Self

import numpy as np

from endebias.crossfit.design import Design
from endebias.crossfit.folds import Folds
from endebias.crossfit.model import Model
from endebias.crossfit.softmax import TIE
from endebias.crossfit.target import Target

MOST_ROWS = 30_000  # for the folds' models to learn from; the final model learns from all

Refit = Callable[[Design, Target], Model]


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        """A model for each fold, and a way to fit other rows with the settings that were best."""


@dataclass(frozen=True)
class Fit:
    """Held-out scores, and the model that they speak for. Both are scaled and added at once."""

    learners: tuple[str, ...]
    held_out: np.ndarray  # outputs × rows
    model: Callable[[], Model]  # It is fitted on all rows only if it is wanted.

    @classmethod
    def of(
        cls,
        learners: tuple[str, ...],
        models: Sequence[Model],
        final: Callable[[], Model],
        folds: Folds,
        scored: Design,
    ) -> Self:
        """There is a model for each of the `folds`. The `final` one scores any other rows."""
        by_fold = dict(zip(np.unique(folds.fold).tolist(), models, strict=True))
        held_out = np.empty((len(models[0].biases), len(scored)))
        for _, test in scored.folds.splits:
            model = by_fold.get(int(scored.folds.fold[test[0]])) or final()
            held_out[:, test] = model(scored.features.take(test))
        return cls(learners, held_out, final)

    @property
    def name(self) -> str:
        return " + ".join(self.learners)

    def __add__(self, other: Self) -> Self:
        learners = tuple(dict.fromkeys(self.learners + other.learners))
        held_out = self.held_out + other.held_out
        return type(self)(learners, held_out, lambda: self.model() + other.model())

    def __mul__(self, factor: float) -> Self:
        return type(self)(self.learners, factor * self.held_out, lambda: self.model() * factor)

    def standardised(self) -> Self:
        """With scores whose deviation between the classes is 1."""
        return self * (1 / ((self.held_out - self.held_out.mean(axis=0)).std() + 1e-9))

    def shifted(self, biases: np.ndarray) -> Self:
        def model() -> Model:
            fitted = self.model()
            return fitted + Model(0 * fitted.weights, biases)

        return type(self)(self.learners, self.held_out + biases[:, None], model)


def cross_fit(
    learner: Learner, design: Design, target: Target, scored: Design | None = None
) -> Fit:
    """The held-out scores are those of the rows `scored`, if `design` is only a part of them."""
    tuned, taught = design, target
    if len(design) > MOST_ROWS:
        rows, stand_for = sample(target.weights, MOST_ROWS)
        tuned, taught = design.take(rows), target.take(rows, stand_for)
    models, refit = learner.tune(tuned, taught)
    final = cache(lambda: refit(design, target))
    return Fit.of((learner.name,), models, final, tuned.folds, scored or design)


def best_fit(learners: Sequence[Learner], design: Design, target: Target) -> Fit:
    return best_blend([cross_fit(learner, design, target) for learner in learners], target)


def best_blend(fits: Sequence[Fit], target: Target) -> Fit:
    """Each fit in turn replaces the best so far, or is averaged with it, if that clearly helps."""
    best = fits[0]
    for fit in fits[1:]:
        rival = min((best + fit) * 0.5, fit, key=lambda each: target.loss(each.held_out))
        if target.loss(rival.held_out) < target.loss(best.held_out) - TIE:
            best = rival
    return best


def sample(weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """About `size` rows at even steps, heavy ones more often, and the weight that each gains."""
    chances = (size * weights / weights.sum(dtype=float)).clip(max=1)
    rows = np.flatnonzero(np.diff(np.floor(chances.cumsum(dtype=float) + 0.5), prepend=0))
    return rows, len(rows) / len(weights) / chances[rows]
