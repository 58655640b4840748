"""Which learners the argument `estimator` stands for."""

from typing import Any

from sklearn.base import is_classifier

from endebias.core.errors import EndebiasError
from endebias.crossfit.features import Features
from endebias.crossfit.fit import Learner
from endebias.crossfit.learners.given import Given
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.learners.words import Words
from endebias.crossfit.learners.wrapped import Wrapped

MOST_EMBEDDED = 64  # columns of an embedding, which suit trees badly
MOST_TREE_WORK = 10_000  # columns × outputs; past that, trees take far longer than all else


def learners_for(
    estimator: Any, features: Features, embedded: int, outputs: int, seed: int
) -> list[Learner]:
    """The simplest comes first. `embedded` counts the columns that mean nothing by themselves."""
    if isinstance(estimator, Given):
        return [estimator]
    if estimator is None or estimator in ("linear", "auto"):
        found: list[Learner] = [Linear()] if features.words is None else [Linear(), Words()]
        affordable = features.tree_input.shape[1] * outputs <= MOST_TREE_WORK
        suited = estimator == "auto" and embedded <= MOST_EMBEDDED and affordable
        return [*found, Trees()] if suited else found
    if estimator == "trees":
        return [Trees()]
    if outputs == 1 and hasattr(estimator, "get_params") and not is_classifier(estimator):
        return [Wrapped(estimator, seed)]
    if outputs > 1 and hasattr(estimator, "get_params") and hasattr(estimator, "predict_proba"):
        return [Wrapped(estimator, seed)]
    wanted = "regressor" if outputs == 1 else "classifier with predict_proba"
    raise EndebiasError(
        f"estimator must be 'auto', 'linear', 'trees' or a scikit-learn {wanted}, not "
        f"{estimator!r}."
    )
