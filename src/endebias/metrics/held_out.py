"""Scores of cross-validated predictions, as `fit` and `audit` give them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.data.attributes import Coded
from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.intervals import Interval, MeanLoss
from endebias.metrics.scorecard import proportion, scorecard, write_scores


def held_out_scores(
    labels: Mapping[str, np.ndarray],
    predictions: Mapping[str, np.ndarray],
    *,
    quantity: bool = False,
    group: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    units: np.ndarray | None = None,
) -> pd.DataFrame:
    """An `estimate`, `low` and `high` for each set of `labels`, each `model` and each `score`.

    Labels and predictions are classes numbered from 0, or a `quantity`'s values. A row is left
    out where its label is −1 (NaN for a quantity), its unit is below 0, or its weight is 0.

    >>> y = np.arange(100) % 2
    >>> scores = held_out_scores({"as given": y}, {"never": 0 * y})
    >>> scores.estimate["as given", "never"].to_dict()
    {'accuracy': 0.5, 'balanced_accuracy': 0.5, 'worst_group': 0.0}
    """
    coded = None
    if group is not None:
        names, codes = np.unique(group, return_inverse=True)
        coded = Coded("group", [*map(str, names)], codes)
    lines = {}
    for name, y in labels.items():
        for model, values in predictions.items():
            classes = [] if quantity else [*map(str, range(max(y.max(), values.max()) + 1))]
            data = _held_out(EvalSet(y, classes, coded, [Predictions(values)], weights, units))
            for score, interval in _scores(data) if len(data) else ():
                lines[name, model, score] = interval
    index = pd.MultiIndex.from_tuples(lines, names=["labels", "model", "score"])
    return pd.DataFrame([*lines.values()], index, Interval._fields, float)


def write_held_out(path: Path, data: EvalSet) -> None:
    """As `evaluate --out` would. Rows are left out as in `held_out_scores`."""
    card = scorecard(_held_out(data))
    write_scores(path, card.lines, card.as_json())


def _held_out(data: EvalSet) -> EvalSet:
    weights, units = data.weights_and_units(np.arange(len(data)))
    labelled = data.labels >= 0 if data.classes else ~np.isnan(data.labels)
    rows = labelled & (units >= 0) & (weights > 0)
    models = [
        Predictions(m.values[rows], None if m.probabilities is None else m.probabilities[rows])
        for m in data.models
    ]
    group = data.group and replace(data.group, codes=data.groups[rows])
    parts = data.labels[rows], data.classes, group, models, weights[rows], units[rows]
    return EvalSet(*parts, cross_validated=True)


def _scores(data: EvalSet) -> Iterator[tuple[str, Interval]]:
    rows, y, predicted = np.arange(len(data)), data.labels, data.models[0].values
    weights, units = data.weights_and_units(rows)
    if data.classes:
        balanced = replace(data, weights=weights / np.bincount(y, weights)[y])
        yield "accuracy", proportion(data, predicted == y, rows)
        yield "balanced_accuracy", proportion(balanced, predicted == y, rows)
    else:
        errors = np.abs(predicted - y.astype(float))
        both = MeanLoss.of(np.array([errors, errors**2]), weights, units).interval()
        yield from (("mae", both.at(0)), ("mse", both.at(1)))
    yield "worst_group", scorecard(data).worst_group()
