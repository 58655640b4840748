"""LightGBM's boosted trees, with the number of rounds that held-out rows prefer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from endebias.core.layers import tree_scores
from endebias.crossfit.boosting import import_lightgbm
from endebias.crossfit.learners import Refit
from endebias.crossfit.rows import Rows

SETTINGS = {"num_leaves": 8, "min_data_in_leaf": 20, "lambda_l2": 10.0, "learning_rate": 0.1}
SAMPLING = {"feature_fraction": 0.5, "max_bin": 63}
QUIET = {"verbose": -1, "deterministic": True, "force_col_wise": True}
MOST_ROUNDS, PATIENCE = 1000, 20


@dataclass(frozen=True)
class Forest:
    booster: Any

    def __call__(self, X: Any) -> np.ndarray:
        return tree_scores(self.booster, X).T


class Trees:
    name = "trees"

    def cross_fit(self, rows: Rows, mass: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, Refit]:
        lightgbm = import_lightgbm()
        many = {"objective": "multiclass", "num_class": rows.classes}
        settings = (
            SETTINGS | SAMPLING | QUIET | (many if rows.classes > 2 else {"objective": "binary"})
        )
        examples, row = _examples(rows.X, mass)
        parts = [fold == each for each in range(fold.max() + 1)]
        found = lightgbm.cv(
            settings,
            examples,
            MOST_ROUNDS,
            folds=[(np.flatnonzero(~part[row]), np.flatnonzero(part[row])) for part in parts],
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False, min_delta=1 / len(row))],
            return_cvbooster=True,
        )["cvbooster"]
        held_out = np.empty(mass.shape)
        for booster, part in zip(found.boosters, parts, strict=True):
            held_out[:, part] = Forest(booster)(rows.X[part])

        def refit(rows: Rows, mass: np.ndarray) -> Forest:
            return Forest(
                lightgbm.train(settings, _examples(rows.X, mass)[0], found.best_iteration)
            )

        return held_out, refit


def _examples(X: Any, mass: np.ndarray) -> tuple[Any, np.ndarray]:
    """A row stands once for each class that it has weight on: LightGBM takes no soft labels."""
    row, label = np.nonzero(mass.T)
    inputs = X if np.array_equal(row, np.arange(X.shape[0])) else X[row]
    return import_lightgbm().Dataset(inputs, label, weight=mass[label, row]), row
