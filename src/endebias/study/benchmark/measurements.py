"""Noisy inputs on top of wrong labels: a draw becomes one draw for each way to correct them.

All have the same readings, and precise test rows. What differs is what is known of the error.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from endebias.core.notices import quietly
from endebias.core.seeds import derive
from endebias.input_noise.measurements.transformer import RegressionCalibration
from endebias.study.benchmark.draws import Draw

FEW = 20  # A column with more values than this is a measurement.
PRECISE_ROWS = 200
KNOWLEDGE = {"errors": "known error", "readings": "two readings", "precise": "precise rows"}
# An instrument's offset, in deviations of its error, and the kinds of knowledge that can mend it.
ERRORS = {"random error": (0, list(KNOWLEDGE)), "error with an offset": (1, ["precise"])}


def misread(draw: Draw) -> Iterator[Draw]:
    """Each error is as wide as its column, so half of a reading's variance is error."""
    X, rng = pd.DataFrame(draw.train.X), np.random.default_rng(derive(draw.seed, "readings"))
    errors = X.loc[:, X.nunique() > FEW].std()
    if errors.empty:
        return
    readings = with_error(X, errors, rng)
    for error, (offset, kinds) in ERRORS.items():
        noisy = readings + (offset * errors).reindex(X.columns, fill_value=0)
        known, inputs = knowledge(X, noisy, errors, rng), {"uncorrected": noisy}
        for kind in kinds:
            table, claims = known[kind]
            with quietly():
                calibration = RegressionCalibration("precise", **{kind: claims})
                inputs[KNOWLEDGE[kind]] = calibration.fit_transform(table)[X.columns]
        for correction, corrected in inputs.items():
            yield replace(
                draw,
                train=replace(draw.train, X=corrected, columns=None),
                test=replace(draw.test, columns=None),
                settings=draw.settings | {"case": f"{error}, {correction}"},
            )


def with_error(X: pd.DataFrame, errors: pd.Series, rng: Generator) -> pd.DataFrame:
    noise = rng.normal(0, errors, (len(X), len(errors)))
    return X.assign(**dict((X[errors.index] + noise).items()))


def knowledge(
    X: pd.DataFrame, noisy: pd.DataFrame, errors: pd.Series, rng: Generator
) -> dict[str, tuple[pd.DataFrame, Any]]:
    """For each way to describe the error, the user's table and claims. Two readings have the
    noisy value as their mean, and independent errors."""
    exact, read = noisy.drop(columns=errors.index), noisy[errors.index]
    apart = with_error(read, errors, rng) - read
    twice = [(read + apart).add_suffix(" first"), (read - apart).add_suffix(" second")]
    some = X[errors.index].head(PRECISE_ROWS)  # The rows are in random order.
    return {
        "errors": (noisy, errors.to_dict()),
        "readings": (exact.join(twice), {c: [f"{c} first", f"{c} second"] for c in read}),
        "precise": (exact.join([read.add_suffix(" read"), some]), {c: f"{c} read" for c in read}),
    }
