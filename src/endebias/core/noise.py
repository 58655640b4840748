"""Label noise. Each row has one uniform draw, so a lower rate's flips are among a higher one's."""

from typing import Literal

import numpy as np

from endebias.core.errors import EndebiasError

Kind = Literal["symmetric", "by_class", "by_input"]


def flip_labels(
    labels: np.ndarray, classes: int, chance: float | np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Move each label, with its `chance`, to another class chosen uniformly."""
    draws = rng.random(len(labels))
    others = (labels + rng.integers(1, classes, len(labels))) % classes
    return np.where(draws < chance, others, labels)


def flip_chances(
    kind: Kind, rate: float, labels: np.ndarray, features: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each row's chance of a flip.

    `by_class` is half the rate in even classes and one and a half times it in odd ones.
    `by_input` rises evenly from 0 to twice the rate along a random direction of the features.
    """
    if not 0 <= rate < 1:
        raise EndebiasError(f"A noise rate must be at least 0 and below 1, not {rate}.")
    if kind == "by_class":
        return rate * (0.5 + labels % 2)
    if kind == "by_input":
        position = features @ rng.standard_normal(features.shape[1], dtype=np.float32)
        return 2 * rate * (position.argsort().argsort() + 0.5) / len(labels)
    return np.full(len(labels), rate)
