"""Corruptions: how the labels that training sees differ from the truth.

Each row has one uniform draw, so a lower rate's flips are among a higher one's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.random import Generator

from endebias.core.data import Truth
from endebias.core.errors import EndebiasError, unknown


@dataclass(frozen=True)
class Clean:
    """What a corruption starts from."""

    target: np.ndarray
    attribute: np.ndarray
    features: np.ndarray  # empty for pairs of sequences
    observed: np.ndarray | None = None  # labels from real annotators

    @classmethod
    def read(cls, prepared: Path) -> Self:
        truth, features, observed = Truth.read(prepared), np.empty(0), None
        if (path := prepared / "features.npy").exists():
            features = np.load(path, mmap_mode="r")
        if (path := prepared / "observed.npy").exists():
            observed = np.load(path)
        return cls(truth.target, truth.attribute, features, observed)

    @property
    def classes(self) -> int:
        return int(self.target.max()) + 1


def flip_labels(
    labels: np.ndarray, classes: int, chance: float | np.ndarray, rng: Generator
) -> np.ndarray:
    """Move each label, with its `chance`, to another class chosen uniformly."""
    draws = rng.random(len(labels))
    others = (labels + rng.integers(1, classes, len(labels))) % classes
    return np.where(draws < chance, others, labels)


def symmetric(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    return flip_labels(data.target, data.classes, rate, rng)


def by_class(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Half the rate in even classes, and one and a half times it in odd ones."""
    return flip_labels(data.target, data.classes, rate * (0.5 + data.target % 2), rng)


def by_group(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Half the rate at the attribute's commonest value, and one and a half times it elsewhere."""
    smaller = data.attribute != np.bincount(data.attribute).argmax()
    if not smaller.any():
        raise EndebiasError("The corruption by_group needs a data set with an attribute.")
    return flip_labels(data.target, data.classes, rate * (0.5 + smaller), rng)


def by_input(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """From 0 to twice the rate, along a random direction of the features."""
    position = data.features @ rng.standard_normal(data.features.shape[1], dtype=np.float32)
    chance = 2 * rate * (position.argsort().argsort() + 0.5) / len(position)
    return flip_labels(data.target, data.classes, chance, rng)


def pairs(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Classes 0 and 1 are confused, 2 and 3, and so on. An odd one out keeps its labels."""
    partner = np.minimum(data.target ^ 1, data.classes - 1)
    return np.where(rng.random(len(partner)) < rate, partner, data.target)


def neighbours(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Each class is mistaken for the one whose mean is nearest, as people mistake them."""
    means = np.array([data.features[data.target == c].mean(axis=0) for c in range(data.classes)])
    distances = np.linalg.norm(means[:, None] - means, axis=2) + np.diag([np.inf] * data.classes)
    nearest = distances.argmin(axis=1)[data.target]
    return np.where(rng.random(len(nearest)) < rate, nearest, data.target)


def region(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """A rule gives one class to the share `rate` of rows furthest along a random direction."""
    position = data.features @ rng.standard_normal(data.features.shape[1], dtype=np.float32)
    inside = position > np.quantile(position, 1 - rate)
    return np.where(inside, rng.integers(data.classes), data.target)


def quantity(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """A share `rate` of the values get Gaussian noise as wide as the values' own spread."""
    hit, error = rng.random(len(data.target)) < rate, rng.normal(size=len(data.target))
    return data.target + hit * error * data.target.std()


def tenfold(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """The decimal point slips."""
    return np.where(rng.random(len(data.target)) < rate, 10 * data.target, data.target)


def placeholder(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """The first of 99, 999… that is twice any true value."""
    nines = max(10 ** np.ceil(np.log10(2 * np.abs(data.target).max())) - 1, 99)
    return np.where(rng.random(len(data.target)) < rate, nines, data.target)


def shifted(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Up by two to eight standard deviations, in whole steps if the values are whole."""
    y = data.target
    hit, shifts = rng.random(len(y)) < rate, y.std() * rng.uniform(2, 8, len(y))
    return y + hit * (shifts if (y % 1).any() else shifts.round())


def mixed(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """A fifth each: a hundredfold, a tenth, the sign, any factor, and another row's value."""
    y = data.target
    hit = rng.random(len(y)) < rate
    kinds = [100 * y, y / 10, -y, y * rng.uniform(3, 30, len(y)), rng.permutation(y)]
    return np.where(hit, np.choose(rng.integers(len(kinds), size=len(y)), kinds), y)


def as_observed(data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """The data set's own labels, whatever the rate."""
    return data.target if data.observed is None else data.observed


OF_CLASSES = (symmetric, by_class, by_group, by_input, pairs, neighbours, region)
OF_QUANTITIES = (quantity, tenfold, placeholder, shifted, mixed)
CORRUPTIONS: dict[str, Callable[[Clean, float, Generator], np.ndarray]] = {
    function.__name__: function for function in (*OF_CLASSES, *OF_QUANTITIES, as_observed)
}


def corrupt(name: str | None, data: Clean, rate: float, rng: Generator) -> np.ndarray:
    """Without a `name`: the observed labels if there are any, and else even noise."""
    even = "symmetric" if data.target.dtype.kind == "i" else "quantity"
    name = name or (even if data.observed is None else "as_observed")
    if name not in CORRUPTIONS:
        raise unknown("corruption", name, CORRUPTIONS)
    if CORRUPTIONS[name] in (OF_CLASSES if even == "quantity" else OF_QUANTITIES):
        raise EndebiasError(f"The corruption {name} does not suit this target. Try {even}.")
    if not 0 <= rate < 1:
        raise EndebiasError(f"A noise rate must be at least 0 and below 1, not {rate}.")
    return CORRUPTIONS[name](data, rate, rng)
