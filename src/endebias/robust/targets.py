"""What a user's own training loop needs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from endebias.core.errors import named_errors
from endebias.robust.classifier import RobustClassifier
from endebias.robust.learning import learn
from endebias.robust.outcome import Outcome
from endebias.robust.settings import Settings


@dataclass(frozen=True)
class Targets:
    """Train with `(weights * cross_entropy(logits, labels, reduction="none")).mean()`."""

    labels: np.ndarray  # rows × classes: soft labels
    weights: np.ndarray  # of mean 1
    classes: np.ndarray

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        mass = outcome.balanced_mass.T
        weights = mass.sum(axis=1)
        labels = mass / weights[:, None]
        return cls(labels.astype("f4"), (weights / weights.mean()).astype("f4"), outcome.classes)


def training_targets(
    X: Any,
    y: ArrayLike,
    *,
    sensitive_features: ArrayLike | None = None,
    verified: ArrayLike | None = None,
    cue: Any = "auto",
    random_state: int | None = 0,
) -> Targets:
    """Soft labels and row weights with which any network trains robustly.

    X is what `RobustClassifier` takes, such as frozen features, or a list of texts or image paths.
    A row without a label gets the weight 0.

    Examples
    --------
    >>> y = np.arange(400) < 40
    >>> X = np.random.default_rng(0).normal(3 * y[:, None], size=(400, 2))
    >>> targets = training_targets(X, y)
    >>> targets.labels.shape, round(float(targets.weights[y].sum() / 400), 1)
    ((400, 2), 0.5)
    """
    settings = Settings(cue=cue, random_state=random_state)
    known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
    with named_errors():
        dataset = RobustClassifier()._dataset(X, y, **known, cue=settings.cue_column)
        found = Targets.of(learn(dataset, settings))
    labels = dataset.spread(found.labels, 1 / len(found.classes))
    return Targets(labels, dataset.spread(found.weights, 0), found.classes)
