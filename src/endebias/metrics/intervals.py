"""Confidence intervals."""

import numpy as np
from scipy import stats


def paired_interval(differences: np.ndarray) -> tuple[float, float]:
    """Student's 95% interval for the mean."""
    if len(differences) < 2:
        return np.nan, np.nan
    half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return differences.mean() - half, differences.mean() + half
