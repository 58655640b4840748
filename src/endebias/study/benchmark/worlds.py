"""Small random worlds, in which the truth is known and new rows are free.

A row is a unit Gaussian, moved along some axes by its class and along others by its attribute.
The seed picks everything else. Hard worlds have more classes, and flips that depend on the inputs.
"""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, Self

import numpy as np
from numpy.random import Generator

from endebias.core.seeds import derive
from endebias.study.benchmark.draws import Draw, Sample, as_inputs
from endebias.study.corruptions import Clean, corrupt

WORLDS, HARD_WORLDS = "worlds", "hard_worlds"  # their names as data sets
FIRST_SEED = 1000  # of the benchmark; lower ones are for developing the method
NEW_ROWS = 20_000
EMBEDDING_COLUMNS = 224
RAREST_CELL = 10  # A world is drawn again if some cell expects fewer training rows.


@dataclass(frozen=True)
class World:
    rows: int
    classes: int
    imbalance: float  # the largest class over the smallest
    separation: float  # between two classes, in deviations: the less, the more they overlap
    inputs: Literal["table", "nonlinear table", "embedding"]
    # A shortcut has a value for each class. A minority is one value, and leans to some classes.
    attribute: Literal["shortcut", "minority"]
    rare_share: float  # of the rows that go against the shortcut, or are in the minority
    lean: float  # the minority's log odds in the last class, less those in the first
    revealed: float  # how far apart the attribute's values lie in the features, in deviations
    as_column: bool  # whether a table also has the attribute itself
    twist: float  # the angle by which the classes' axes turn outside the attribute's first value
    flips: Literal["none", "symmetric", "by_group", "by_class", "neighbours", "region"]
    rate: float
    rows_a_person: int  # They share a class, an attribute, and most of their features.
    flips_by_person: bool  # whether they share a label too

    @classmethod
    def random(cls, rng: Generator, **fixed: Any) -> Self:
        """The first world with the `fixed` settings that has no cell too small to score."""
        worlds = (replace(cls._any(rng), **fixed) for _ in count())
        return next(one for one in worlds if one.rows * one.shares().min() >= RAREST_CELL)

    @classmethod
    def hard(cls, rng: Generator) -> Self:
        classes = int(rng.choice([2, 3, 6, 10, 30]))
        fixed = {
            "classes": classes,
            "flips": str(rng.choice(["neighbours", "region"])),
            "rate": float(rng.choice([0.1, 0.2, 0.3])),
        }
        if classes > 4:  # So many classes need more room, and more rows.
            fixed |= {"separation": round(rng.uniform(3, 8), 3), "rows": max(1000, 100 * classes)}
        return cls.random(rng, **fixed)

    @classmethod
    def _any(cls, rng: Generator) -> Self:
        def pick(*options: Any) -> Any:
            return options[rng.integers(len(options))]

        def between(low: float, high: float) -> float:
            return round(float(np.exp(rng.uniform(np.log(low), np.log(high)))), 3)

        inputs = pick("table", "table", "nonlinear table", "embedding", "embedding")
        flips = pick("none", "none", "symmetric", "symmetric", "by_group", "by_group", "by_class")
        revealed, repeated = pick(0.0, 1.5, 3.0, 6.0), rng.random() < 0.2
        return cls(
            rows=pick(500, 500, 1000, 1000, 2000),
            classes=pick(2, 2, 2, 2, 2, 3, 3, 4),
            imbalance=pick(1.0, 1.0, 3.0, 3.0, 9.0, 9.0),
            separation=between(1, 5),
            inputs=inputs,
            attribute=pick("shortcut", "minority"),
            rare_share=between(0.03, 0.4),
            lean=pick(-1.5, -0.7, 0.0, 0.7, 1.5),
            revealed=revealed,
            as_column=bool(inputs != "embedding" and revealed and pick(False, True)),
            twist=pick(0.0, 0.0, 0.8) if revealed else 0.0,
            flips=flips,
            rate=0.0 if flips == "none" else pick(0.05, 0.1, 0.2, 0.2, 0.3),
            rows_a_person=pick(3, 5) if repeated else 1,
            flips_by_person=bool(repeated and pick(False, True)),
        )

    def shares(self) -> np.ndarray:
        """Of each cell, as (classes, values of the attribute)."""
        position, rare = np.linspace(0, 1, self.classes), self.rare_share
        if self.attribute == "shortcut":
            given_class = np.where(np.eye(self.classes), 1 - rare, rare / (self.classes - 1))
        else:
            odds = rare / (1 - rare) * np.exp(self.lean * (position - 0.5))
            given_class = np.column_stack([1 / (1 + odds), odds / (1 + odds)])
        sizes = self.imbalance**-position
        return given_class * (sizes / sizes.sum())[:, None]


def world(seed: int, hard: bool = False, **changes: Any) -> Draw:
    """The world of a seed. `changes` replace some of its settings, as in `flips="none"`."""
    rng = np.random.default_rng(derive(seed, "hard world" if hard else "world"))
    settings = replace(World.hard(rng) if hard else World.random(rng), **changes)
    # The new rows each belong to a new person.
    trained = np.arange(settings.rows) // settings.rows_a_person
    people = np.concatenate([trained, trained[-1] + 1 + np.arange(NEW_ROWS)])
    shares = settings.shares()
    cells = rng.choice(shares.size, people[-1] + 1, p=shares.ravel())[people]
    truth, attribute = np.divmod(cells, shares.shape[1])

    features = _features(settings, truth, attribute, people, rng).astype(np.float32)
    corruption = "as_observed" if settings.flips == "none" else settings.flips
    labels = corrupt(corruption, Clean(truth, attribute, features), settings.rate, rng)
    if settings.flips_by_person:
        labels = labels[np.searchsorted(people, people)]

    def sample(rows: np.ndarray, repeated: bool) -> Sample:
        X = as_inputs(features[rows], table=settings.inputs != "embedding")
        ids = people[rows] if repeated else None
        return Sample(X, labels[rows], truth[rows], attribute[rows], ids)

    train = sample(rng.permutation(settings.rows), settings.rows_a_person > 1)
    test = sample(np.arange(settings.rows, len(people)), False)
    about = {"dataset": HARD_WORLDS if hard else WORLDS, "case": f"world {seed}", "study": "labels"}
    about |= {key: getattr(settings, key) for key in ("rows", "inputs", "flips", "rate")}
    return Draw(train, test, np.arange(settings.classes), seed, about | {"repeat": 0})


def _features(
    world: World, truth: np.ndarray, attribute: np.ndarray, people: np.ndarray, rng: Generator
) -> np.ndarray:
    wide = world.inputs == "embedding"
    columns = EMBEDDING_COLUMNS if wide else int(rng.integers(12, 25))
    X = rng.standard_normal((len(people), columns), dtype=np.float32)
    if world.rows_a_person > 1:
        X = 0.1**0.5 * X + 0.9**0.5 * rng.standard_normal(X.shape, dtype=np.float32)[people]

    # The first eight columns tell the class, and the next four the attribute.
    axes, half = _rotation(8, rng), max(4, world.classes)
    if half > 4:  # They point anywhere, so some classes are close neighbours.
        axes = rng.standard_normal((2 * half, 8))
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    angle = (world.twist * (attribute > 0))[:, None]
    signal = np.cos(angle) * axes[truth] + np.sin(angle) * axes[half + truth]
    X[:, :8] += world.separation / 2**0.5 * signal
    X[:, 8:12] += world.revealed / 2**0.5 * _rotation(4, rng)[attribute % 4]
    if wide:  # What else an embedding holds has a long tail of ever smaller directions.
        X[:, 12:] *= 3 / np.arange(1, columns - 11) ** 0.5
        return X @ _rotation(columns, rng).astype(np.float32)

    if world.inputs == "nonlinear table":
        X[:, :4] *= np.where(X[:, -1:] > 0, 1, -1)  # Their meaning turns on another column.
        X[:, 4:6] = np.exp(X[:, 4:6])
    binary = rng.random(columns) < 0.25
    X[:, binary] = X[:, binary] > np.quantile(X[:, binary], 0.6, axis=0)
    if world.as_column:
        X = np.column_stack([X, np.eye(attribute.max() + 1)[attribute, 1:]])
    return X[:, rng.permutation(X.shape[1])]


def _rotation(size: int, rng: Generator) -> np.ndarray:
    return np.linalg.qr(rng.standard_normal((size, size)))[0]
