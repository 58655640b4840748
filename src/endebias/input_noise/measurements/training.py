"""A data set whose noisy columns are replaced by calibrated ones, before any model sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.columns.encoding import Number
from endebias.data.columns.roles import natural_order
from endebias.data.dataset import Dataset
from endebias.data.from_file import Source
from endebias.input_noise.measurements.calibration import Calibration, PredictFrom
from endebias.input_noise.measurements.claims import Claim, find
from endebias.input_noise.measurements.estimation import estimate


@dataclass(frozen=True)
class Measurements:
    claims: Sequence[Claim]
    predict_from: PredictFrom

    def calibrate(self, source: Source, dataset: Dataset) -> tuple[Dataset, Calibration, pd.Series]:
        """The encoded data set, its calibration, and each measurement's reliability."""
        table, claims = dataset.table, find(list(self.claims), dataset.table)
        measured = [column for claim in claims for column in claim.columns]
        for name in (*dataset.label_columns, *source.set_aside, *source.categorical, *source.text):
            if table.match(name) in measured:
                raise EndebiasError(
                    f"{name!r} is named as a measurement, which is a numeric input, and also in "
                    "another option."
                )
        roles = source.roles(dataset, measured)
        calibration, reliability = estimate(table, claims, roles.inputs, self.predict_from)
        table = calibration.for_training(table)
        made = (table.column(claim.name) for claim in claims)
        inputs = [*roles.inputs, *(Number.learn(cells, cells.to_numpy()) for cells in made)]
        inputs.sort(key=lambda column: natural_order(column.name))
        dataset = replace(dataset, table=table)
        return (
            dataset.encoded(replace(roles, inputs=inputs), source.identifier),
            calibration,
            reliability,
        )
