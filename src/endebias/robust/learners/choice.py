"""From the argument `estimator` to a learner."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.robust.learners.base import Design, Fit, Learner, Lesson
from endebias.robust.learners.given import Given
from endebias.robust.learners.linear import TIE, Linear
from endebias.robust.learners.wrapped import Wrapped

MOST_TREE_OUTPUTS = 2000  # columns × classes; past that, trees take far longer than all else


def candidates(estimator: Any, columns: int, classes: int) -> list[Learner]:
    if isinstance(estimator, Given):
        return [estimator]
    if estimator is None or estimator in ("linear", "auto", "trees"):
        from_name: list[Learner] = [] if estimator == "trees" else [Linear()]
        narrow = columns * classes <= MOST_TREE_OUTPUTS and columns <= 256
        if estimator == "trees" or (estimator == "auto" and narrow):
            from endebias.robust.learners.trees import Trees

            from_name.append(Trees())
        return from_name
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict_proba")):
        raise EndebiasError(
            "estimator must be 'auto', 'linear', 'trees' or a scikit-learn classifier with "
            f"predict_proba, not {estimator!r}."
        )
    return [Wrapped(estimator)]


def choose(
    learners: Sequence[Learner],
    design: Design,
    lesson: Lesson,
    surprise: Callable[[np.ndarray], float],
) -> tuple[Learner, Fit]:
    """The first learner, unless a later one's held-out scores are clearly less surprising."""
    fits = [learner.cross_fit(design, lesson) for learner in learners]
    if len(fits) == 1:
        return learners[0], fits[0]
    surprises = [surprise(fit.held_out) + TIE * rank for rank, fit in enumerate(fits)]
    best = surprises.index(min(surprises))
    return learners[best], fits[best]
