"""Estimate a calibration from a table and its user's claims. The target has no part in it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data.cells.numbers import numbers
from endebias.data.columns.encoding import Category, Input, Number
from endebias.data.columns.scaling import MOST_COLUMNS, Scaling
from endebias.data.table import Table
from endebias.input_noise.expectation import true_departures
from endebias.input_noise.measurements.calibration import (
    Calibration,
    Measurement,
    PredictFrom,
    averages,
    design_of,
    guarded_columns,
)
from endebias.input_noise.measurements.claims import Claim
from endebias.input_noise.measurements.repeats import reading_errors

FEWEST_TO_ESTIMATE = 20  # for a variance, beyond those that fitted coefficients use up
IMPOSSIBLE = 4  # standard errors, by which a variance is negative
UNRELIABLE = 0.2  # Below it, the correction multiplies a column's effect over five times.
REDUNDANT = 1e-6  # A category's indicators add up to 0 only in single precision.
UNPENALISED = 1e4  # A feature of so large a deviation escapes the ridge.


def estimate(
    table: Table, claims: Sequence[Claim], inputs: Sequence[Input], predict_from: PredictFrom
) -> tuple[Calibration, pd.Series]:
    """Given the other `inputs`. With it comes each measurement's reliability: of its variance that
    those inputs leave unexplained, the share that its readings explain."""
    others = [column for column in inputs if isinstance(column, Number | Category)]
    if sum(isinstance(column, Number) for column in others) > MOST_COLUMNS:  # an embedding
        others = [column for column in others if isinstance(column, Category)]
    design, names = design_of(table, others), [claim.name for claim in claims]
    measurements = [_measurement(table, claim, design) for claim in claims]
    means, counts = averages(measurements, table)
    errors = np.array([measurement.error for measurement in measurements])

    fits = [_trend(name, design, means[:, at], counts[:, at] > 0) for at, name in enumerate(names)]
    trends, variances, freedom = map(np.array, zip(*fits, strict=True))
    seen = pd.DataFrame(np.where(counts > 0, means - design @ trends.T, np.nan), columns=names)
    noise = errors**2 * np.nanmean(1 / np.where(counts > 0, counts, np.nan), axis=0)
    covariance = _without_noise(seen, variances, noise, freedom.min())
    believed = true_departures(seen.to_numpy(), counts, errors, covariance)

    weights = np.hstack([trends, np.eye(len(names))])
    reliability = pd.Series(covariance.diagonal() / (covariance.diagonal() + noise), names)
    for at, claim in enumerate(claims):
        if claim.validated:
            precise = guarded_columns(table, [_guard(table, claim.name)])[:, 0]
            pairs = ~np.isnan(precise) & (counts[:, at] > 0)
            _require(pairs.sum(), len(names), f"both {claim.name!r} and a reading of it")
            weights[at], reliability.iloc[at] = _to_precise(
                design[pairs], trends[at], believed[pairs], precise[pairs]
            )
            measurements[at] = measurements[at].model_copy(
                update={"precise_rows": int(pairs.sum())}
            )
    if predict_from == "precise" and (weak := reliability.index[reliability < UNRELIABLE]).size:
        notice(
            f"The readings of {listed(weak)} add little but error to what the other inputs say, so "
            "the correction is unstable. Test the model on precise rows before you rely on it."
        )
    calibration = Calibration(
        predict_from=predict_from,
        measurements=measurements,
        others=others,
        trends=trends.tolist(),
        covariance=covariance.tolist(),
        weights=weights.tolist(),
    )
    return calibration, reliability


def _measurement(table: Table, claim: Claim, design: np.ndarray) -> Measurement:
    guards = [_guard(table, name) for name in claim.readings]
    if len(guards) > 1:
        readings = pd.DataFrame(guarded_columns(table, guards), columns=claim.readings)
        _require((readings.count(axis=1) > 1).sum(), 0, f"two or more of {listed(readings)}")
        found = reading_errors(claim.name, readings, design)
        least = found.deviations.min()
        return Measurement(
            name=claim.name,
            readings=guards,
            offsets=found.offsets.tolist(),
            error=least,
            weights=((least / found.deviations) ** 2).tolist(),
        )
    if (error := claim.error or 0.0) >= guards[0].deviation:
        raise EndebiasError(
            f"The error of {claim.name!r}, {error:.4g}, is as large as the column's whole standard "
            f"deviation, {guards[0].deviation:.4g}, which leaves nothing to measure. Give a "
            "standard deviation, not a variance or a range, in the column's own units."
        )
    return Measurement(name=claim.name, readings=guards, offsets=[0.0], error=error)


def _guard(table: Table, name: str) -> Number:
    values = numbers(table, cells := table.column(name), "A measurement must be one, or empty.")
    if len(np.unique(values[~np.isnan(values)])) < 2:
        raise EndebiasError(f"{name!r} is empty or constant, so it measures nothing.")
    return Number.learn(cells, values)


def _trend(
    name: str, design: np.ndarray, means: np.ndarray, read: np.ndarray
) -> tuple[np.ndarray, float, int]:
    """The least-squares trend, the variance about it, and that variance's degrees of freedom."""
    trend, _, rank, _ = np.linalg.lstsq(design[read], means[read], rcond=REDUNDANT)
    _require(read.sum(), rank, f"a reading of {name!r}")
    freedom = read.sum() - rank
    return trend, np.sum((means - design @ trend)[read] ** 2) / freedom, freedom


def _without_noise(
    seen: pd.DataFrame, variances: np.ndarray, noise: np.ndarray, freedom: int
) -> np.ndarray:
    """The covariance of the true departures. Subtracting the noise can leave a negative variance
    by chance, so each is held a standard error above 0, much as in Fuller's estimator."""
    correlation = seen.corr().fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlation, 1)
    covariance = correlation * np.sqrt(np.outer(variances, variances)) - np.diag(noise)
    if not (noisy := np.flatnonzero(noise)).size:
        return covariance
    block, units = np.ix_(noisy, noisy), np.sqrt(np.outer(noise[noisy], noise[noisy]))
    ratios, directions = np.linalg.eigh(covariance[block] / units)  # of signal to noise
    chance = np.sqrt(2 * len(noisy) / freedom)
    if ratios[0] < -min(IMPOSSIBLE * chance, 1 - UNRELIABLE):
        at = noisy[np.abs(directions[:, 0]).argmax()]
        raise EndebiasError(
            f"The other columns predict {seen.columns[at]!r} more closely than an error of "
            f"{np.sqrt(noise[at]):.4g} would allow. Either its error is smaller, or a column "
            "shares that error, as one that was computed from it does: leave that column out."
        )
    covariance[block] = directions * ratios.clip(chance) @ directions.T * units
    return covariance


def _to_precise(
    design: np.ndarray, trend: np.ndarray, believed: np.ndarray, precise: np.ndarray
) -> tuple[np.ndarray, float]:
    """Weights and reliability, by regressing the precise values on the trend and the departures.

    That is all it takes if the error is unrelated to the other inputs, and a few rows can fit it.
    The other inputs join under a ridge, so a site's bias is learnt as far as the rows show it.
    """
    features = design[:, 1:]
    main = np.column_stack([features @ trend[1:], believed])
    stretch = UNPENALISED / Scaling.standard(main).unit
    ridge = RidgeCV(np.logspace(0, 5, 11)).fit(np.hstack([main * stretch, features]), precise)
    slope, *gains = ridge.coef_[: len(stretch)] * stretch
    weights = np.append(ridge.intercept_, slope * trend[1:] + ridge.coef_[len(stretch) :])
    told = believed @ gains
    missed = precise - design @ weights - told
    return np.append(weights, gains), told.var() / (told.var() + missed.var())


def _require(rows: int, used_up: int, what: str) -> None:
    if rows < FEWEST_TO_ESTIMATE + used_up:
        raise EndebiasError(
            f"Calibration needs {FEWEST_TO_ESTIMATE + used_up} rows with {what}, and has {rows}."
        )
