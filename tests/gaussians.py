"""Data with a known truth, on which `RobustClassifier` is tested."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.core.seeds import derive
from endebias.datasets import colored_mnist
from endebias.study.corruptions import Clean, corrupt, flip_labels


@dataclass(frozen=True)
class Case:
    """Training rows with their truth, and held-out rows with theirs."""

    X: np.ndarray
    truth: Truth
    held_out: np.ndarray
    held_out_truth: Truth

    @classmethod
    def split(cls, X: np.ndarray, truth: Truth, train: np.ndarray, held_out: np.ndarray) -> Self:
        return cls(X[train].astype("f4"), truth[train], X[held_out].astype("f4"), truth[held_out])

    def noisy_labels(self, rate: float, draw: int, kind: str = "symmetric") -> np.ndarray:
        rng, labels = np.random.default_rng(derive(draw, "benchmark noise")), self.truth.target
        return corrupt(kind, Clean(labels, self.truth.attribute, self.X), rate, rng)

    def worst_group(self, predictions: np.ndarray) -> float:
        right, group = predictions == self.held_out_truth.target, self.held_out_truth.group
        return min(right[group == value].mean() for value in np.unique(group))


def prepared(folder: Path) -> Case:
    """A folder from the pipeline's `features` stage, scored on its validation split."""
    split = np.load(folder / "split.npy")[0]
    features = np.load(folder / "features.npy")
    return Case.split(features, Truth.read(folder), split == TRAIN, split == VALIDATION)


def coloured_digits() -> Case:
    data = colored_mnist.load(colored_mnist.fetch(None, Path()))
    train, held_out = data.split == TRAIN, data.split == VALIDATION
    return Case.split(np.asarray(data.inputs), data.truth, train, held_out)


def gaussian(
    draw: int,
    rows: int = 4000,
    columns: int = 50,
    shares: tuple[float, ...] = (0.5, 0.5),
    minority: float | tuple[float, ...] = 0.05,
    core: float = 3.0,
    cue: float = 5.0,
) -> Case:
    """Unit Gaussians whose classes lie `core` apart, and whose values of the cue lie `cue` apart.

    The held-out rows hold every pair of class and cue equally often.
    """
    rng, classes = np.random.default_rng(derive(draw, "gaussian")), len(shares)
    train = np.arange(rows + 1000 * classes**2) < rows
    target = np.where(
        train, rng.choice(classes, len(train), p=shares), rng.integers(classes, size=len(train))
    )
    chances = np.where(train, np.broadcast_to(minority, classes)[target], 1 - 1 / classes)
    attribute = flip_labels(target, classes, chances, rng)
    axes = np.linalg.qr(rng.standard_normal((columns, 2 * classes)))[0].T.astype("f4") / 2**0.5
    X = rng.standard_normal((len(train), columns), dtype=np.float32)
    X += core * axes[target]
    X += cue * axes[classes + attribute]
    return Case.split(X, Truth(target, attribute, target * classes + attribute), train, ~train)


def by_class(X: np.ndarray, y: np.ndarray, draw: int) -> Case:
    """A random 60% for training, standardised for the baseline's sake."""
    train = np.random.default_rng(derive(draw, "split")).permutation(len(y)) < 0.6 * len(y)
    X, y = StandardScaler().fit(X[train]).transform(X), y.astype(int)
    return Case.split(X, Truth(y, np.zeros_like(y), y), train, ~train)
