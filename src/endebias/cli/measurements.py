"""`fit`'s options for noisy measurements."""

import csv
from dataclasses import dataclass
from typing import TYPE_CHECKING

from endebias.cli import options as o
from endebias.core.errors import EndebiasError

if TYPE_CHECKING:
    from endebias.input_noise.measurements.training import Measurements


@dataclass(frozen=True)
class MeasurementOptions:
    error: o.Errors = None
    readings: o.Readings = None
    precise: o.Precise = None
    predict_from: o.PredictFrom = None

    def parse(self) -> "Measurements | None":
        from endebias.input_noise.measurements.claims import claims_of
        from endebias.input_noise.measurements.training import Measurements

        claims = [
            *(claim for text in self.error or () for claim in claims_of(_error(text), {}, {})),
            *claims_of({}, _lists("--readings", self.readings), _lists("--precise", self.precise)),
        ]
        if self.predict_from and not claims:
            raise EndebiasError("--predict-from goes with --error, --readings or --precise.")
        if claims and not self.predict_from:
            raise EndebiasError(
                "What will the model get at prediction time? Give --predict-from precise if it "
                "will be precise values, or --predict-from noisy if readings like these. A model "
                "for one kind does badly on the other."
            )
        return (
            Measurements(claims, "precise" if self.predict_from == "precise" else "noisy")
            if claims
            else None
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
