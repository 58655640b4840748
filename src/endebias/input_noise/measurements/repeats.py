"""What repeated readings of one thing show about their errors.

A reading is the true value, plus its column's offset, plus an independent error. All are fitted by
maximum likelihood, which allows for gaps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import chi2, linregress

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice

COPY = 1e-6  # of the readings' spread; a smaller error is only rounding
LEVEL = 0.01  # of the test that the columns' errors differ
STEEPEST = 1.1  # One reading of a thing rises no faster than another, give or take a tenth.
LOG_VARIANCES = (-10, 30)  # in units of the pooled error


@dataclass(frozen=True)
class Errors:
    offsets: np.ndarray
    deviations: np.ndarray


def reading_errors(name: str, readings: pd.DataFrame, design: np.ndarray) -> Errors:
    """The columns share one error unless the rows show otherwise. `design` has the other inputs."""
    readings, design = readings[read := readings.notna().any(axis=1)], design[read]
    offsets, unit = _pooled(name, readings[readings.count(axis=1) > 1])
    level = readings - offsets
    trend = design @ np.linalg.lstsq(design, level.mean(axis=1), rcond=COPY)[0]
    apart, columns = level.sub(trend, axis=0).to_numpy() / unit, readings.shape[1]
    (shared, worse), (own, better) = _likeliest(apart, 1), _likeliest(apart, columns)
    differ = worse - better > chi2.isf(LEVEL, columns - 1)
    fit = own if differ else shared
    offsets, deviations = offsets + fit.offsets * unit, fit.deviations * unit
    if differ:
        _refuse_other_scales(readings, readings.columns[deviations.argmin()])
        errors = ", ".join(f"{error:.2g}" for error in deviations)
        notice(
            f"{listed(readings, columns)} have different errors (roughly {errors}), so the more "
            f"exact count for more in {name!r}."
        )
    return Errors(offsets - np.average(offsets, weights=deviations**-2), deviations)


def _pooled(name: str, repeated: pd.DataFrame) -> tuple[np.ndarray, float]:
    """A first estimate of the offsets and of one error, from how readings differ within rows."""
    spread = repeated.mean(axis=1).std()
    offsets = repeated.sub(repeated.mean(axis=1), axis=0).mean().fillna(0).to_numpy()
    if np.ptp(offsets) > spread:
        raise _other_units(
            list(repeated),
            f"they lie {np.ptp(offsets):.4g} apart on average, and their mean has a standard "
            f"deviation of {spread:.4g}",
        )
    level = repeated - offsets
    error = np.sqrt(np.average(level.var(axis=1), weights=level.count(axis=1) - 1))
    if error <= COPY * spread:
        raise EndebiasError(
            f"{listed(repeated)} show no error in {name!r}: one is a copy of another."
        )
    return offsets, error


def _likeliest(values: np.ndarray, errors: int) -> tuple[Errors, float]:
    """With one error or one for each column; and the deviance, −2 log-likelihood."""
    read, filled, columns = ~np.isnan(values), np.nan_to_num(values), values.shape[1]

    def deviance(point: np.ndarray) -> float:
        offsets, signal, noise = point[:columns], point[columns], point[columns + 1 :]
        weights, level = read * np.exp(-noise), filled - offsets
        total = weights.sum(axis=1)
        mean, variance = np.vecdot(weights, level) / total, np.exp(signal) + 1 / total
        within = np.vecdot(weights, (level - mean[:, None]) ** 2) + (read * noise).sum(axis=1)
        return np.mean(within + np.log(total * variance) + mean**2 / variance)

    start = [*np.zeros(columns), np.log1p(np.nanvar(values)), *np.zeros(errors)]
    bounds = [(None, None)] * columns + [LOG_VARIANCES] * (1 + errors)
    best = minimize(deviance, start, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    deviations = np.broadcast_to(np.exp(best.x[columns + 1 :] / 2), columns)
    return Errors(best.x[:columns], deviations), best.fun * len(values)


def _refuse_other_scales(readings: pd.DataFrame, best: str) -> None:
    """A column on a larger scale would pass for a noisier one, and the best for exact."""
    for other in readings.columns.drop(best):
        pairs = readings[[best, other]].dropna()
        if pairs[best].nunique() > 2:
            line = linregress(pairs[best], pairs[other])
            if line.slope - 3 * line.stderr > STEEPEST:
                raise _other_units([best, other], f"one rises {line.slope:.3g} times as fast")


def _other_units(columns: Sequence[str], sign: str) -> EndebiasError:
    return EndebiasError(
        f"{listed(columns)} do not look like readings of one thing: {sign}. Are they in one unit?"
    )
