"""Held-out scores that rest on no inferred label, with 95% intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from endebias.crossfit.folds import FOLDS
from endebias.crossfit.rows import Rows
from endebias.data.labels import first_votes
from endebias.metrics.scores import small_groups
from endebias.robust.result import Findings

MODELS = ("plain", "robust")


def held_out_scores(rows: Rows, findings: Findings) -> pd.DataFrame:
    """On the labels as given, and on the checked rows; for the anchor, and for the final model."""
    lines = {}
    for name, labels in (("as given", first_votes(rows.votes)), ("checked", rows.checked)):
        scored = (findings.unit >= 0) & (labels >= 0)
        for model, scores in zip(MODELS, (findings.plain, findings.held_out), strict=True):
            right = (scores.argmax(axis=0) == labels)[scored]
            parts = (
                values[scored] for values in (labels, rows.attribute, rows.weights, findings.unit)
            )
            for score, interval in _scores(right, *parts) if scored.any() else ():
                lines[name, model, score] = interval
    table = pd.DataFrame(lines, ["estimate", "low", "high"]).T
    return table.rename_axis(["labels", "model", "score"])


def accuracy_interval(
    right: np.ndarray, weights: np.ndarray, unit: np.ndarray, tail: float = 0.025
) -> tuple[float, float, float]:
    """Wilson's, for as many independent rows as the units are worth."""
    shares, unit = weights / weights.sum(), np.unique(unit, return_inverse=True)[1]
    estimate, units = shares @ right, unit.max() + 1
    variance = (np.bincount(unit, shares * (right - estimate)) ** 2).sum()
    rows = 1 / (np.bincount(unit, shares) ** 2).sum()
    if variance > 1e-12:
        rows = min(estimate * (1 - estimate) / variance, 1 / (shares @ shares))
    rows *= 1 - 1 / FOLDS  # The folds' models share most of their rows, so they err together.
    z = stats.t.isf(tail, max(units - 1, 1))
    centre = (estimate + z**2 / (2 * rows)) / (1 + z**2 / rows)
    half = (
        z
        * np.sqrt(abs(estimate * (1 - estimate)) / rows + z**2 / (4 * rows**2))
        / (1 + z**2 / rows)
    )
    return estimate, max(centre - half, 0), min(centre + half, 1)


def _scores(
    right: np.ndarray, labels: np.ndarray, group: np.ndarray, weights: np.ndarray, unit: np.ndarray
) -> Iterator[tuple[str, tuple[float, float, float]]]:
    yield "accuracy", accuracy_interval(right, weights, unit)
    balanced = weights / np.bincount(labels, weights)[labels]
    yield "balanced_accuracy", accuracy_interval(right, balanced, unit)

    cell = np.unique((group + 1) * (labels.max() + 1) + labels, return_inverse=True)[1]
    too_small = small_groups(np.bincount(cell))
    cells = [cell == each for each in range(cell.max() + 1) if each not in too_small]
    estimate, low, _ = np.min([accuracy_interval(right[c], weights[c], unit[c]) for c in cells], 0)
    # The least of several estimates runs low, so the upper ends must hold together.
    highs = [accuracy_interval(right[c], weights[c], unit[c], 0.025 / len(cells))[2] for c in cells]
    yield "worst_group", (estimate, low, min(highs))
