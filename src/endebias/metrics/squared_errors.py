"""For each line of a quantity's table, each model's mean squared error."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from endebias.metrics.eval_set import EvalSet
from endebias.metrics.intervals import MeanLoss, effective_rows
from endebias.metrics.sample.checks import Checks


@dataclass(frozen=True)
class SquaredErrors:
    """The same means, with the errors that come from different sources of chance."""

    by_rows: list[MeanLoss]  # which rows are the test rows
    by_checks: list[MeanLoss] | None  # which rows were checked, if a sample was

    @classmethod
    def of(cls, data: EvalSet, checks: Checks | None) -> Self:
        """By the sample if there is one. Otherwise, unchecked rows' values are believed."""
        values = (checks.labels if checks else data.labels).astype(float)
        losses = (np.array([model.values for model in data.models]) - values) ** 2
        parts = [rows for _, rows in data.by_group()]
        believed = [MeanLoss.of(losses[:, rows], *data.weights_and_units(rows)) for rows in parts]
        if not checks or not len(checks.checked):
            return cls(believed, None)

        weights, by_rows, by_checks = checks.weights(data), [], []
        for rows, mean in zip(parts, believed, strict=True):
            own = weights[rows]
            if not (own > 1).any() and not own.all():  # No sampled row stands for the others.
                by_rows.append(mean._replace(freedom=0))
                by_checks.append(by_rows[-1])
                continue
            estimate = np.average(losses[:, rows], axis=1, weights=own)
            deviations = (losses[:, rows] - estimate[:, None]) / own.sum()
            sampled, checked = (own > 1).sum(), (own > 0).sum()
            sampling = own * (own - 1) * deviations @ deviations.T * (1 + 1 / max(sampled - 1, 1))
            by_checks.append(MeanLoss(estimate, sampling, sampled - 1 if sampled else np.inf))
            # Wrong values hide how alike a person's losses are, but not how alike the models' are.
            hints = [*losses[:, rows], np.ptp(data.opinions[rows, 1:], axis=1)][
                : 2 * len(losses) - 1
            ]
            worth = min(effective_rows(hint, *data.weights_and_units(rows)) for hint in hints)
            spread = own * deviations @ deviations.T * len(rows) / worth
            by_rows.append(MeanLoss(estimate, spread, min(checked - 1, mean.freedom)))
        return cls(by_rows, by_checks)
