"""A case is a data set with one kind of labels. Each repeat draws its rows and flips anew."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from endebias.core.data import TEST, TRAIN, Truth
from endebias.core.seeds import derive
from endebias.datasets._about import About
from endebias.study.corruptions import Clean, corrupt
from endebias.study.real.settings import Benchmark

TRAINING_SHARE = 0.6  # of a data set without a split of its own
PLANTED = {"as given": "as_observed", "flipped evenly": "symmetric", "flipped by group": "by_group"}


@dataclass(frozen=True)
class Seen:
    """What every contestant gets."""

    X: np.ndarray
    labels: np.ndarray
    test: np.ndarray  # the test rows' inputs
    embedded: bool  # whether the inputs came from a network
    seed: int


@dataclass(frozen=True)
class Draw:
    case: str
    repeat: int
    seen: Seen
    checked: np.ndarray  # the true class of a few training rows, and −1 elsewhere
    train: Truth
    test: Truth

    def privileges(self) -> dict[str, np.ndarray]:
        """What a contestant gets by naming it as a parameter."""
        return {
            "attribute": self.train.attribute,
            "test_attribute": self.test.attribute,
            "checked": self.checked,
            "true_labels": self.train.target,
        }


def draws(prepared: Path, settings: Benchmark, seed: int) -> Iterator[Draw]:
    clean, truth, about = Clean.read(prepared), Truth.read(prepared), About.read(prepared)
    features, split = np.asarray(clean.features, np.float32), np.load(prepared / "split.npy")[0]
    cases = PLANTED if clean.observed is None else {"real": "as_observed"}
    for case, corruption in cases.items():
        if corruption == "by_group" and not truth.attribute.any():
            continue
        for repeat in range(settings.repeats):
            rng = np.random.default_rng(derive(seed, "real", repeat))
            train, test = _rows(split if about.own_split else None, truth.group, settings, rng)
            labels = corrupt(corruption, clean, settings.rate, rng)[train]
            cells = labels * (truth.attribute.max() + 1) + truth.attribute[train]
            chosen = _turns(cells, rng).argsort(kind="stable")[: settings.checked_rows]
            checked = np.where(np.isin(np.arange(len(train)), chosen), truth.target[train], -1)
            seen = Seen(
                features[train], labels, features[test], about.embedded, derive(seed, repeat)
            )
            yield Draw(case, repeat, seen, checked, truth[train], truth[test])


def _rows(
    split: np.ndarray | None, groups: np.ndarray, settings: Benchmark, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    if split is not None:
        train = rng.permutation(np.flatnonzero(split == TRAIN))[: settings.training_rows]
        return train, np.flatnonzero(split == TEST)
    share = min(TRAINING_SHARE, settings.training_rows / len(groups))
    trains = _turns(groups, rng) < share * np.bincount(groups)[groups]
    return rng.permutation(np.flatnonzero(trains)), np.flatnonzero(~trains)


def _turns(cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's place in a random order of its cell."""
    places = np.lexsort((rng.random(len(cells)), cells)).argsort()
    return places - np.searchsorted(np.sort(cells), cells)
