"""Scores of a model's probabilities, for all rows and for each group."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from endebias.metrics.checks import Checks
from endebias.metrics.exam import Exam, agreement, numbered
from endebias.metrics.probabilities import auc, calibration_error, log_loss


def probability_scores(
    exam: Exam,
    probabilities: np.ndarray,
    checks: Checks | None,
    parts: Iterable[tuple[int, np.ndarray]],
) -> pd.DataFrame:
    """They depend on each row's own probabilities, so sampled rows are weighted, not imputed."""
    known = checks.known if checks else np.full(len(exam.labels), -1)
    classes, scores = np.where(known >= 0, known, exam.labels), {}
    weights = _weights(exam, checks) if checks and len(checks.checked) else np.ones(len(known))
    for part, rows in parts:
        rows = rows[weights[rows] > 0]
        scores[part] = [
            score(probabilities[rows], classes[rows], weights[rows]) if len(rows) else np.nan
            for score in (auc, calibration_error, log_loss)
        ]
    return pd.DataFrame(scores, ["auc", "calibration_error", "log_loss"]).T


def _weights(exam: Exam, checks: Checks) -> np.ndarray:
    """How many rows each stands for: itself if it is checked, and if sampled, unchecked ones."""
    lines, weights = checks.checked, (checks.known >= 0).astype(float)
    samples = lines.groupby("sample").weight
    shares = (lines.weight / samples.transform("mean")).to_numpy()
    # A sampled row stands for the unchecked rows of its group that agree with the model as it does.
    block = numbered(exam.groups, agreement(exam.opinions))
    unchecked, where = np.bincount(block, checks.known < 0), block[lines.row]
    weights[lines.row] += unchecked[where] * shares / np.bincount(where, shares)[where]
    return weights
