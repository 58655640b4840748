"""Predictions from a network's plain arrays, which need no torch, or from trees."""

from collections.abc import Sequence
from typing import Any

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


def tree_scores(booster: Any, X: Any, first_round: int = 0) -> np.ndarray:
    """A LightGBM booster's scores as (rows, classes). Of two classes it scores only the second."""
    scores = booster.predict(X, start_iteration=first_round, raw_score=True)
    return scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores])
