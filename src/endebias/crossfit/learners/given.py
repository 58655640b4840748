"""A learner that learns nothing: its features are another model's held-out log-probabilities."""

from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.crossfit.learners import Refit
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import calibrate


class Given:
    name = "your model"

    def cross_fit(self, rows: Rows, mass: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, Refit]:
        factor, biases, _ = calibrate(rows.X.T, mass)

        def balanced(X: np.ndarray) -> np.ndarray:
            return (factor * X + biases).T

        return balanced(rows.X), lambda *_: balanced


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
