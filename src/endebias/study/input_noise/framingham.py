"""Real measurement error: heart disease against two readings of systolic blood pressure."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.seeds import derive
from endebias.datasets._columns import numbers, read_columns
from endebias.input_noise.expectation import from_repeats
from endebias.input_noise.linear.corrections import simex
from endebias.input_noise.linear.solver import Rows, Solver

RESAMPLES = 200


def read_framingham(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Readings (people, 2, [pressure, smoking]), and who had the disease."""
    table = read_columns(path, ["disease", "sbp1", "sbp2", "smoking"])
    disease, smoking = (numbers(table, name, (0, 1)) for name in ("disease", "smoking"))
    if len(set(disease)) < 2:
        raise EndebiasError(f"{path} needs people with and without the disease.")
    visits = [np.column_stack([numbers(table, name), smoking]) for name in ("sbp1", "sbp2")]
    return np.stack(visits, axis=1), disease == 1


def pressure_slopes(
    readings: np.ndarray, disease: np.ndarray, seed: int, resamples: int = RESAMPLES
) -> pd.DataFrame:
    """Each method's logistic slope, adjusted for smoking, with its bootstrap standard error."""
    rng = np.random.default_rng(derive(seed, "framingham"))
    people = len(disease)
    chosen = np.vstack([np.arange(people), rng.integers(people, size=(resamples, people))])
    readings, labels = readings[chosen], disease[chosen]
    solver, calibration = Solver(), from_repeats(readings)
    fits = {
        "Naive, first reading": solver.fit(Rows(readings[:, :, 0], labels)),
        "Naive, mean of both readings": solver.fit(Rows(readings.mean(axis=2), labels)),
        "Regression calibration": solver.fit(Rows(calibration.expected, labels)),
        "SIMEX": simex(solver, calibration, labels, rng),
    }
    return pd.DataFrame(
        {"method": method, "slope": fit[0, 0], "standard_error": fit[1:, 0].std(ddof=1)}
        for method, fit in fits.items()
    )
