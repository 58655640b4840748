"""A learner that learns nothing: its features are another model's held-out log-probabilities."""

from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.crossfit.design import Design
from endebias.crossfit.fit import Refit
from endebias.crossfit.model import Model
from endebias.crossfit.softmax import calibrate
from endebias.crossfit.target import Target


class Given:
    name = "your model"

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        def refit(design: Design, target: Target) -> Model:
            factor, biases, _ = calibrate(design.features.X.T, target.mass, target.offset)
            return Model(factor * np.eye(len(biases)), biases)

        splits = enumerate(design.folds.splits)
        return [refit(design.take(t), target.in_fold(f).take(t)) for f, (t, _) in splits], refit


def log_probabilities(probabilities: Any, classes: list[Any]) -> np.ndarray:
    """Checked, with a column a class. A data frame's columns are matched to the classes by name."""
    if isinstance(probabilities, pd.DataFrame) and set(probabilities) == set(classes):
        probabilities = probabilities[classes]
    try:
        values = np.asarray(probabilities, float)
    except ValueError as error:
        raise EndebiasError(f"probabilities must be numbers: {error}") from error
    if values.ndim == 1 and len(classes) == 2:
        values = np.column_stack([1 - values, values])
    if values.shape[1:] != (len(classes),):
        wanted = f"a column for each of {len(classes)} classes"
        raise EndebiasError(f"probabilities needs {wanted}, not shape {values.shape}.")
    if (bad := ~((values >= 0).all(axis=1) & (abs(values.sum(axis=1) - 1) < 0.02))).any():
        raise EndebiasError(
            f"The probabilities of row {bad.argmax()} are {values[bad][0].tolist()}. Each row's "
            "must be at least 0 and add up to 1: apply a softmax to logits."
        )
    return np.log(values + 1e-6)
