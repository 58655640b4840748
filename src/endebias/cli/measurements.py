"""`fit`'s options for noisy measurements, and what it says about them."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from endebias.cli.terminal import say
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed
from endebias.data.columns.encoding import Number
from endebias.data.columns.roles import Roles
from endebias.data.examples import Examples
from endebias.data.table import folded
from endebias.input_noise.measurements.calibration import Calibration, PredictFrom
from endebias.input_noise.measurements.claims import Claim, claims_of, find
from endebias.input_noise.measurements.estimation import estimate


@dataclass(frozen=True)
class Measurements:
    claims: list[Claim]
    predict_from: PredictFrom

    @classmethod
    def parse(
        cls,
        errors: list[str] | None,
        readings: list[str] | None,
        precise: list[str] | None,
        predict_from: str | None,
    ) -> Self | None:
        claims = [
            *(claim for text in errors or () for claim in claims_of(_error(text), {}, {})),
            *claims_of({}, _lists("--readings", readings), _lists("--precise", precise)),
        ]
        if predict_from and not claims:
            raise EndebiasError("--predict-from goes with --error, --readings or --precise.")
        if claims and not predict_from:
            raise EndebiasError(
                "What will the model get at prediction time? Give --predict-from precise if it "
                "will be precise values, or --predict-from noisy if readings like these. A model "
                "for one kind does badly on the other."
            )
        return cls(claims, "precise" if predict_from == "precise" else "noisy") if claims else None

    def columns(self, examples: Examples, taken: Sequence[str]) -> list[str]:
        """Those that the claims name. None may be among those that other options have `taken`."""
        table, groups = examples.table, [attribute.column for attribute in examples.attributes]
        columns = [column for claim in find(self.claims, table) for column in claim.columns]
        for name in (*examples.label_columns, *groups, *taken):
            if table.match(name) in columns:
                raise EndebiasError(
                    f"{name!r} is named as a measurement, which is a numeric input, and also in "
                    "another option."
                )
        return columns

    def calibrate(self, examples: Examples, roles: Roles) -> tuple[Examples, Roles, Calibration]:
        """With each measurement as a column of the table, and as a number among the inputs."""
        claims = find(self.claims, examples.table)
        calibration, reliability = estimate(examples.table, claims, roles.inputs, self.predict_from)
        say(*_describe(calibration, reliability))
        table = calibration.for_training(examples.table)
        made = (table.column(claim.name) for claim in claims)
        inputs = [*roles.inputs, *(Number.learn(cells, cells.to_numpy()) for cells in made)]
        inputs.sort(key=lambda column: (folded(column.name), column.name))
        return replace(examples, table=table), replace(roles, inputs=inputs), calibration


def tell_inputs(calibration: Calibration | None) -> None:
    """Which inputs the scores were measured on, and which the model expects."""
    if calibration is None:
        return
    if calibration.predict_from == "noisy":
        say("All held-out scores were measured on noisy readings, as the model will get them.")
    else:
        some = any(measurement.precise_rows for measurement in calibration.measurements)
        say(
            "All held-out scores, a plain model's too, were measured on calibrated noisy readings"
            f"{some * ' mixed with precise values'}. For a score on precise values, run evaluate."
        )
    say(calibration.expectation())


def _describe(calibration: Calibration, reliability: pd.Series) -> Iterator[str]:
    for each in calibration.measurements:
        facts = [f"a reading's error is {each.error:.3g}"] if each.error else []
        if each.precise_rows:
            facts.append(f"calibrated on {counted(each.precise_rows, 'precise row')}")
        source = "" if each.columns == [each.name] else f", from {listed(each.columns, 10)}"
        yield (
            f"Measured with error: {each.name!r}{source} "
            f"({'; '.join(facts)}; reliability {reliability[each.name]:.2f})"
        )


def _error(text: str) -> dict[str, float]:
    column, _, deviation = text.rpartition("=")
    try:
        if column:
            return {column.strip(): float(deviation)}
    except ValueError:
        pass
    raise EndebiasError(
        f"--error takes a column and a standard deviation, as in weight=1.5, not {text!r}."
    )


def _lists(option: str, texts: list[str] | None) -> dict[str, list[str]]:
    """A column whose name holds a comma goes in double quotes."""
    lists: dict[str, list[str]] = {}
    for text in texts or ():
        name, _, columns = text.partition("=")
        if not name.strip() or not columns.strip():
            form = "weight=first,second" if option == "--readings" else "lab_weight=home_weight"
            raise EndebiasError(f"{option} takes the form {form}, not {text!r}.")
        named = next(csv.reader([columns.strip()], skipinitialspace=True))
        lists.setdefault(name.strip(), []).extend(column.strip() for column in named)
    return lists
