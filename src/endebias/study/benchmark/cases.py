"""A case is a real data set with one attribute, kind of labels and size.

Each repeat draws its rows and flips anew.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.decomposition import PCA

from endebias.core.data import TEST, TRAIN, Truth
from endebias.core.seeds import derive
from endebias.datasets._about import About
from endebias.study.benchmark.draws import Draw, Sample, as_inputs, check, turns
from endebias.study.benchmark.settings import Benchmark, Case
from endebias.study.corruptions import Clean, corrupt

TRAINING_SHARE = 0.6  # at most, of a data set without a split of its own
WIDEST = 384  # Wider embeddings are cut to so many principal components of their training split.
EXTRAS = "extras.npz"  # a table's other attributes by name, and `annotations`
PLANTED = {
    "symmetric": "flipped evenly",
    "by_group": "flipped by group",
    "by_class": "flipped by class",
    "by_input": "flipped by input",
    "pairs": "flipped in pairs",
}


@dataclass(frozen=True)
class Pool:
    """A prepared data set, from which its cases draw."""

    features: np.ndarray
    table: bool
    truth: Truth
    observed: np.ndarray | None  # labels from real annotators
    split: np.ndarray | None  # its own, if it has one
    extras: dict[str, np.ndarray]

    @classmethod
    def read(cls, prepared: Path) -> Self:
        clean, about = Clean.read(prepared), About.read(prepared)
        features, split = np.asarray(clean.features, np.float32), np.load(prepared / "split.npy")[0]
        table = not about.embedded and about.image_shape is None
        scaling = np.load(prepared / "scaling.npz")
        features *= scaling["deviation"]  # Back to the encoder's units.
        if about.embedded and features.shape[1] > WIDEST:
            training = features[split == TRAIN]
            features = (
                PCA(min(WIDEST, len(training)), random_state=0).fit(training).transform(features)
            )
        extras = dict(np.load(prepared / EXTRAS)) if (prepared / EXTRAS).exists() else {}
        own_split = split if about.own_split else None
        return cls(features, table, Truth.read(prepared), clean.observed, own_split, extras)

    def draws(
        self, dataset: str, settings: Benchmark, seed: int = 0
    ) -> Iterator[tuple[Draw, list[str]]]:
        """Every repeat of the data set's cases, with its contestants."""
        for case, repeats, contestants in settings.schedule(dataset):
            for repeat in range(repeats * self.suits(case)):
                yield self.draw(case, repeat, settings, seed), contestants

    def attribute(self, case: Case) -> np.ndarray:
        return self.extras[case.attribute] if case.attribute else self.truth.attribute

    def suits(self, case: Case) -> bool:
        """No flips are planted among real wrong labels, and none by group without an attribute."""
        if self.observed is not None:
            return case.flips == "as_observed"
        return case.flips != "by_group" or bool(self.attribute(case).any())

    def draw(self, case: Case, repeat: int, settings: Benchmark, seed: int = 0) -> Draw:
        """Cases that differ only in their flips have the same rows."""
        rng = np.random.default_rng(derive(seed, "real", case.dataset, repeat))
        truth, attribute = self.truth.target, self.attribute(case)
        train, test = self._rows(truth * (attribute.max() + 1) + attribute, case.training_rows, rng)
        clean = Clean(truth, attribute, self.features, self.observed)
        labels = corrupt(case.flips, clean, case.rate, rng)

        def sample(rows: np.ndarray) -> Sample:
            X = as_inputs(self.features[rows], self.table)
            return Sample(X, labels[rows], truth[rows], attribute[rows])

        training, wrong = sample(train), bool((labels != truth).any())
        return Draw(
            training,
            sample(test[: settings.test_rows]),
            check(training, settings.checked_rows, rng) if wrong else None,
            derive(seed, repeat),
            self._describe(case, len(train)) | {"repeat": repeat},
            self._annotations(train),
        )

    def _rows(self, cells: np.ndarray, most: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        if self.split is not None:
            trains, tests = self.split == TRAIN, self.split == TEST
        else:
            share = min(TRAINING_SHARE, most / len(cells))
            trains = turns(cells, rng) < share * np.bincount(cells)[cells]
            tests = ~trains
        train, test = (rng.permutation(np.flatnonzero(part)) for part in (trains, tests))
        return train[:most], test

    def _annotations(self, rows: np.ndarray) -> pd.DataFrame | None:
        if "annotations" not in self.extras:
            return None
        return pd.DataFrame(self.extras["annotations"][rows]).dropna(axis=1, how="all")

    def _describe(self, case: Case, rows: int) -> dict[str, object]:
        flips, labels = case.flips, f"{case.rate:.0%} {PLANTED.get(case.flips)}"
        if flips == "as_observed":
            flips, labels = ("none", "as given") if self.observed is None else ("real", "real")
        name = ", ".join(filter(None, [labels, case.attribute, f"{rows} rows"]))
        inputs = "table" if self.table else "embedding"
        about = {"rows": rows, "inputs": inputs, "flips": flips, "rate": case.rate}
        return {"dataset": case.dataset, "case": name} | about
