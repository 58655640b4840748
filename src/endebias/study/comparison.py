"""The difference between two sets of runs in each cell, with its 95% interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from endebias.metrics.intervals import paired_interval

# Columns that describe a repeat's data, whatever was trained on it.
DRAW = r"^(wrong_labels|group\d+_count)$"


def compare(
    first: pd.DataFrame, second: pd.DataFrame, cell: Sequence[str], metric: str
) -> pd.DataFrame:
    """A row for each cell in which both have a score. Runs have a `seed` and a `repeat`."""
    ours, theirs = (dict(list(runs.groupby(list(cell)))) for runs in (first, second))
    return pd.DataFrame(
        dict(zip(cell, key, strict=True)) | _difference(ours[key], theirs[key], metric)
        for key in ours
        if key in theirs and ours[key][metric].count() and theirs[key][metric].count()
    )


def _difference(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> dict[str, Any]:
    a, b = (runs.dropna(subset=metric).set_index(["seed", "repeat"]) for runs in (first, second))
    shared, notes = a.index.intersection(b.index), []
    if unscored := len(first) + len(second) - len(a) - len(b):
        notes.append(f"runs without a score: {unscored}")
    draw = a.filter(regex=DRAW).columns.intersection(b.columns)
    same_data = np.allclose(a.loc[shared, draw], b.loc[shared, draw], equal_nan=True)
    if len(shared) and same_data:
        if unmatched := len(a) + len(b) - 2 * len(shared):
            notes.append(f"runs without a partner, left out: {unmatched}")
        x, y = (runs.loc[shared, metric].to_numpy() for runs in (a, b))
        (low, high), repeats = paired_interval(x - y), f"{len(shared)} paired"
    else:
        cause = "the labels or test rows differ" if len(shared) else "no seed and repeat in common"
        notes.append(f"not paired: {cause}")
        x, y = a[metric].to_numpy(), b[metric].to_numpy()
        (low, high), repeats = _welch_interval(x, y), f"{len(x)} and {len(y)}"
    return {
        "first": x.mean(),
        "second": y.mean(),
        "difference": x.mean() - y.mean(),
        "low": low,
        "high": high,
        "repeats": repeats,
        "note": "; ".join(notes),
    }


def _welch_interval(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    if min(len(x), len(y)) < 2:
        return np.nan, np.nan
    return stats.ttest_ind(x, y, equal_var=False).confidence_interval()
