"""The data sets on which `RobustClassifier` is measured, and the baseline beside it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.datasets import anes96, fair

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.core.errors import EndebiasError
from endebias.core.seeds import derive
from endebias.datasets import colored_mnist
from endebias.robust.space import MAX_COMPONENTS
from endebias.study.corruptions import Clean, corrupt, flip_labels
from endebias.study.reporting.names import with_spread

FIRST_DRAW = 100  # lower draws served to choose the method's constants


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
    if not (folder / "features.npy").exists():
        raise EndebiasError(f"{folder} has no features.npy; docs/robust.md says how to make it.")
    split = np.load(folder / "split.npy")[0]
    features = np.load(folder / "features.npy")
    return Case.split(features, Truth.read(folder), split == TRAIN, split == VALIDATION)


def with_minority(case: Case, share: float, draw: int) -> Case:
    """Drop training rows until `share` of each class goes against the cue."""
    rng, truth, kept = np.random.default_rng(derive(draw, "subsample")), case.truth, []
    for label in np.unique(truth.target):
        usual, rare = (
            rng.permutation(np.flatnonzero((truth.target == label) & side))
            for side in (truth.attribute == label, truth.attribute != label)
        )
        size = min(len(usual) / (1 - share), len(rare) / share)
        kept += [usual[: round(size * (1 - share))], rare[: round(size * share)]]
    rows = np.sort(np.concatenate(kept))
    return replace(case, X=case.X[rows], truth=truth[rows])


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


def tables_without_cue() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Real data that ships in Python packages, with no known cue: the groups are the classes."""
    digits, digit = datasets.load_digits(return_X_y=True)
    patients, progression = datasets.load_diabetes(return_X_y=True)
    voters, marriages = anes96.load_pandas().data, fair.load_pandas()
    mnist = colored_mnist.load(colored_mnist.fetch(None, Path()), classes=2)
    pair = np.isin(digit, (3, 9))
    ink = np.asarray(mnist.inputs).reshape(-1, 196, 2).sum(axis=2)
    return {
        "Breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "Wine": datasets.load_wine(return_X_y=True),
        "Diabetes, above the median": (patients, progression > np.median(progression)),
        "Digits": (digits, digit),
        "Digits, odd or even": (digits, digit % 2),
        "Digits, 3 or 9": (digits[pair], digit[pair] == 9),
        "Grey MNIST, below 5 or not": (ink, mnist.truth.target),
        "1996 US election vote": (voters.drop(columns="vote").to_numpy(), voters.vote.to_numpy()),
        "Fair's affairs, any or none": (marriages.exog.to_numpy(), marriages.endog.to_numpy() > 0),
    }


def by_class(X: np.ndarray, y: np.ndarray, draw: int) -> Case:
    """A random 60% for training, standardised for the baseline's sake."""
    train = np.random.default_rng(derive(draw, "split")).permutation(len(y)) < 0.6 * len(y)
    X, y = StandardScaler().fit(X[train]).transform(X), y.astype(int)
    return Case.split(X, Truth(y, np.zeros_like(y), y), train, ~train)


def tuned_logistic(X: np.ndarray, y: np.ndarray) -> Pipeline:
    """Class-balanced logistic regression, with the ridge of best five-fold likelihood.

    Like the method, it sees at most 384 principal components.
    """
    components = PCA(min(MAX_COMPONENTS, *X.shape), random_state=0)
    Z = components.fit_transform(X)
    weights = 1 / np.bincount(y)[y]
    search = GridSearchCV(
        LogisticRegression(max_iter=300),
        {"C": np.logspace(0.5, 5.5, 11) / (len(Z) * Z.var(axis=0).sum())},
        scoring="neg_log_loss",
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    )
    search.fit(Z, y, sample_weight=weights / weights.mean())
    return make_pipeline(components, search.best_estimator_)


def spread(values: pd.Series) -> str:
    return with_spread(values.mean(), values.std())
