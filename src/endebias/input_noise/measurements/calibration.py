"""From a table to each measurement's expected precise value. Saved models hold these fields.

Each measurement has a *trend*, which is linear in the other inputs. A row's readings show how far
it *departs* from that trend, and the departure is believed as far as their number and error allow.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice, quietly
from endebias.core.settings import Strict
from endebias.data.cells.numbers import numbers
from endebias.data.columns.encoding import Category, Number, encode
from endebias.data.table import Table
from endebias.input_noise.expectation import true_departures

PredictFrom = Literal["precise", "noisy"]
TELLING = 10  # a log-likelihood ratio that chance does not give


class Measurement(Strict):
    name: str
    readings: list[Number]  # the guards of its columns
    offsets: list[float]  # of each column, from the others
    error: NonNegativeFloat  # one reading's, as a standard deviation; 0 if pairs alone show it
    precise_rows: NonNegativeInt = 0  # that it was calibrated on
    weights: list[PositiveFloat] | None = None  # of columns less exact than `error` says, below 1

    @property
    def columns(self) -> list[str]:
        return [reading.name for reading in self.readings]

    def average(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Each row's mean reading (0 without one), and how many readings that is worth."""
        values = guarded_columns(table, self.readings) - self.offsets
        weights = ~np.isnan(values) * np.array(self.weights or 1.0)
        counts = weights.sum(axis=1)
        return np.nansum(weights * values, axis=1) / np.where(counts, counts, 1), counts


class Calibration(Strict):
    predict_from: PredictFrom
    measurements: list[Measurement]
    others: list[Number | Category]
    trends: list[list[float]]  # measurements × (1 + the others' features)
    covariance: list[list[float]]  # of the departures, without their errors
    weights: list[list[float]]  # of 1, the others' features and the departures, in each value

    @property
    def columns(self) -> list[str]:
        """Those that a table needs at prediction time, beside the other inputs."""
        if self.predict_from == "precise":
            return [measurement.name for measurement in self.measurements]
        return [name for measurement in self.measurements for name in measurement.columns]

    def expectation(self) -> str:
        kind = "precise values" if self.predict_from == "precise" else "noisy readings"
        return f"The model expects {kind} in {listed(self.columns, 30)}."

    def expected(self, table: Table) -> np.ndarray:
        """Rows × measurements, from whichever readings the table has."""
        design = design_of(table, self.others)
        means, counts = averages(self.measurements, table)
        errors = np.array([measurement.error for measurement in self.measurements])
        seen = means - design @ np.transpose(self.trends)
        believed = true_departures(seen, counts, errors, np.array(self.covariance))
        return np.hstack([design, believed]) @ np.transpose(self.weights)

    def for_training(self, table: Table) -> Table:
        """A model for noisy readings will get no precise value, so it is not scored with any."""
        values = self.expected(table)
        for at, measurement in enumerate(self.measurements):
            if measurement.precise_rows and self.predict_from == "precise":
                precise = numbers(table, table.column(measurement.name))
                values[:, at] = np.where(np.isnan(precise), values[:, at], precise)
        return self._with(table, values)

    def for_prediction(self, table: Table) -> Table:
        for at, measurement in enumerate(self.measurements):
            self._require(measurement, table)
            if measurement.name in measurement.columns and table.match(measurement.name):
                self._doubt_kind(at, table)
        if self.predict_from == "noisy":
            return self._with(table, self.expected(table))
        values = np.column_stack([numbers(table, table.column(name)) for name in self.columns])
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, self.expected(table), values)
        for name, lacking in zip(self.columns, gaps.sum(axis=0), strict=True):
            if lacking:
                notice(
                    f"{name!r} lacks {counted(lacking, 'precise value')}; what any readings and "
                    "the other inputs suggest stands in."
                )
        return self._with(table, values)

    def _with(self, table: Table, values: np.ndarray) -> Table:
        names = (table.match(each.name) or each.name for each in self.measurements)
        cells = table.cells.copy(deep=False)
        for name, column in zip(names, values.T, strict=True):
            cells[name] = column
        return replace(table, cells=cells)

    def _require(self, measurement: Measurement, table: Table) -> None:
        precise = self.predict_from == "precise"
        needed = [measurement.name] if precise else measurement.columns
        absent = [name for name in needed if not table.match(name)]
        if absent == needed:
            other = "noisy readings" if precise else "precise values"
            raise EndebiasError(
                f"{table.path} has no column {listed(absent)}. {self.expectation()} To predict "
                f"from {other}, fit a model for those."
            )
        if absent:
            notice(f"{table.path} lacks {listed(absent)}, so {measurement.name!r} is less certain.")

    def _doubt_kind(self, at: int, table: Table) -> None:
        """Where both kinds of value go by one name, only their scatter can tell them apart."""
        name, error = self.measurements[at].name, self.measurements[at].error
        values = numbers(table, table.column(name))
        apart = (values - design_of(table, self.others) @ self.trends[at])[~np.isnan(values)]
        if len(apart) < 2:
            return
        variances = self.covariance[at][at] + np.array([0, error**2])
        precise, noisy = -(len(apart) - 1) / 2 * (np.log(variances) + apart.var(ddof=1) / variances)
        if (noisy - precise) * (1 if self.predict_from == "precise" else -1) > TELLING:
            kind = "noisy readings" if self.predict_from == "precise" else "precise values"
            notice(
                f"{name!r} scatters like {kind}, which this model does not expect. If that is "
                "what it holds, fit a model for those: this one will do worse."
            )


def guarded_columns(table: Table, guards: Sequence[Number]) -> np.ndarray:
    """A column that the table lacks is all gaps."""
    values = np.full((len(table), len(guards)), np.nan)
    for at, guard in enumerate(guards):
        if table.match(guard.name):
            values[:, at] = guard.guarded(numbers(table, table.column(guard.name)))
    return values


def averages(measurements: Sequence[Measurement], table: Table) -> tuple[np.ndarray, np.ndarray]:
    means, counts = zip(*(each.average(table) for each in measurements), strict=True)
    return np.column_stack(means), np.column_stack(counts)


def design_of(table: Table, others: Sequence[Number | Category]) -> np.ndarray:
    with quietly():  # The model encodes these columns too, and says what it meets in them.
        return np.column_stack([np.ones(len(table)), encode(table, others, "f8")])
