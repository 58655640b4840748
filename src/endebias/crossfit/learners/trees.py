"""LightGBM's boosted trees, of the size and number that held-out rows prefer."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import joblib
import numpy as np

from endebias.crossfit.boosting import import_lightgbm
from endebias.crossfit.design import Design
from endebias.crossfit.features import Features
from endebias.crossfit.fit import Refit
from endebias.crossfit.model import Model
from endebias.crossfit.softmax import TIE, normalised
from endebias.crossfit.target import Target

SETTINGS = {
    "learning_rate": 0.1,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "objective": "none",  # LightGBM's own take neither soft labels nor offsets for them.
    "metric": "none",
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
FEW_LEAVES, MANY_LEAVES = 8, 31
FEWEST_FOR_MANY = 2000  # rows, to try the larger trees
MOST_ROUNDS, PATIENCE = 1000, 20


class Trees:
    name = "trees"

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        if target.is_quantity:  # LightGBM works in single precision, with a fixed penalty.
            mean = np.average(target.values[0], weights=target.weights)
            unit = np.average((target.values[0] - mean) ** 2, weights=target.weights) ** 0.5 or 1.0
        else:
            mean, unit = 0.0, 1.0

        def standard(target: Target) -> Target:
            return replace(target, values=(target.values - mean) / unit, nested=())

        def model(booster: Any, rounds: int) -> Model:
            outputs = len(target.values)
            layer = np.zeros((outputs, design.features.X.shape[1])), np.full(outputs, mean)
            text = booster.model_to_string(rounds)  # That leaves the training rows behind.
            return Model(*layer, trees=import_lightgbm().Booster(model_str=text), factor=unit)

        folds = [
            (design.features, standard(target.in_fold(fold)), standard(target), train, test)
            for fold, (train, test) in enumerate(design.folds.splits)
        ]
        leaves = FEW_LEAVES
        if len(design) >= FEWEST_FOR_MANY:  # One fold is enough to choose a size.
            few, many = (_boost(folds[:1], size)[1].min() for size in (FEW_LEAVES, MANY_LEAVES))
            leaves = MANY_LEAVES if many < few - TIE else FEW_LEAVES
        boosters, losses = _boost(folds, leaves)
        rounds = int(losses.argmin()) + 1

        def refit(design: Design, target: Target) -> Model:
            booster, grow = _booster(design.features, standard(target), leaves)
            for _ in range(rounds):
                grow()
            return model(booster, rounds)

        return [model(booster, rounds) for booster in boosters], refit


def usable_cores() -> int:
    """LightGBM would count the machine's, and stall under a container's quota."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    cores = joblib.cpu_count(only_physical_cores=True)
    return max(min(int(wanted), cores), 1) if wanted.isdigit() else cores


def _boost(folds: list[tuple[Any, ...]], leaves: int) -> tuple[list[Any], np.ndarray]:
    """The folds' boosters, grown side by side, and their held-out loss after each round."""
    boosters, steps, losses = [], [], []
    for features, taught, scored, train, test in folds:
        booster, grow = _booster(features.take(train), taught.take(train), leaves)
        seen = booster.train_set
        booster.add_valid(seen.create_valid(features.take(test).tree_input, params=seen.params), "")
        boosters.append(booster)
        steps.append((grow, _scorer(booster, scored.take(test))))
    for _ in range(MOST_ROUNDS):
        for grow, _ in steps:
            grow()
        losses.append(sum(score() for _, score in steps))
        if len(losses) > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) - TIE:
            break
    return boosters, np.array(losses)


def _booster(features: Features, target: Target, leaves: int) -> tuple[Any, Callable[[], None]]:
    """An empty booster, and a function that adds a round to it."""
    lightgbm, outputs = import_lightgbm(), len(target.values)
    trees = outputs if outputs > 2 else 1
    settings = SETTINGS | {"num_leaves": leaves, "num_class": trees, "num_threads": usable_cores()}
    rows = lightgbm.Dataset(
        features.tree_input, categorical_feature=list(features.categorical), params=settings
    )
    booster = lightgbm.Booster(settings, rows)
    varied = any(rows.feature_num_bin(column) for column in range(rows.num_feature()))

    def derivatives(raw: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        if target.is_quantity:
            return (raw - target.values[0]) * target.weights, target.weights + 1e-12
        p = normalised(_scores(raw, outputs) + target.offset)[0]
        slope, curvature = (p - target.values) * target.weights, p * (1 - p) * target.weights
        return slope[-trees:].T.squeeze(), curvature[-trees:].T.squeeze() + 1e-12

    def grow() -> None:
        if varied:  # LightGBM fails if every column is constant.
            booster.update(fobj=derivatives)

    return booster, grow


def _scorer(booster: Any, target: Target) -> Callable[[], float]:
    def loss(raw: np.ndarray, _: Any) -> tuple[str, float, bool]:
        return "loss", target.loss(_scores(raw, len(target.values))), False

    return lambda: booster.eval_valid(loss)[0][2]


def _scores(raw: np.ndarray, outputs: int) -> np.ndarray:
    """Outputs × rows. Of two classes, the trees score only the second."""
    scores = np.zeros((outputs, len(raw)), "f4")
    scores[-1 if raw.ndim == 1 else 0 :] = raw.T
    return scores
