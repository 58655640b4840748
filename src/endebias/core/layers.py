"""A fitted network as plain arrays, so that predicting needs no torch."""

from collections.abc import Sequence

import numpy as np

Layer = tuple[np.ndarray, np.ndarray]  # weights (outputs, inputs) and biases (outputs,)
BATCH = 4096


def forward(layers: Sequence[Layer], X: np.ndarray) -> np.ndarray:
    """The outputs (rows, ·), with a ReLU between layers."""

    def through(values: np.ndarray) -> np.ndarray:
        for depth, (weights, biases) in enumerate(layers):
            values = (np.maximum(values, 0) if depth else values) @ weights.T + biases
        return values

    return np.vstack([through(X[start : start + BATCH]) for start in range(0, len(X), BATCH)])
