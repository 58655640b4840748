"""`endebias evaluate`, in Python."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.formats.frames import frame_table
from endebias.data.formats.per_row import in_order, per_row, with_index
from endebias.data.labels import quantities
from endebias.data.table import Table
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.operating import operating_point
from endebias.metrics.reading import PredictionsTable, read_checks, read_eval_set
from endebias.review.decisions.file import Matched


def evaluate(
    y: Any,
    predictions: Any,
    sensitive_features: Any = None,
    *,
    against: Any = None,
    decisions: pd.DataFrame | None = None,
    flag: Any = None,
    flag_share: float | None = None,
    cost_ratio: float | None = None,
    task: str | None = None,
    random_state: int = 0,
) -> Evaluation:
    """Score any model by group. With a checked sample, estimate its true scores from wrong labels.

    `predictions`, and a rival's as `against`, are a class or a quantity for each row of `y`; or
    probabilities, with a column for each class in sorted order; or a frame whose columns are named
    by class, or as `endebias predict` names them. `decisions` has a `row`, its position in `y`,
    and its `checked` class. `flag` names a class to predict for the likeliest `flag_share` of the
    rows, or wherever that is cheapest if missing it costs `cost_ratio` times another mistake.

    >>> sample = evaluate(y, ours, region, against=theirs).to_check(200)
    >>> sample["checked"] = ...  # the true class of each sample.row, from the top down
    >>> result = evaluate(y, ours, region, against=theirs, decisions=sample)
    >>> result.table, result.worst_group, result.verdict.sentence
    """
    if task not in (None, "classification", "regression"):
        raise EndebiasError(f"task is 'classification' or 'regression', not {task!r}.")
    if np.ndim(y) != 1 or not len(y):
        raise EndebiasError(f"y needs a label for each row, not shape {np.shape(y)}.")
    index = with_index(y, predictions, sensitive_features, against)[1]
    labels = pd.Series(per_row("y", y, index, (1,))).infer_objects()
    columns = {"y": labels}
    if sensitive_features is not None:
        groups = per_row("sensitive_features", sensitive_features, index, (1, 2))
        for number, cells in enumerate(groups.reshape(len(index), -1).T, 1):
            columns[f"sensitive feature {number}"] = pd.Series(cells).infer_objects()
    data = _table("y", pd.DataFrame(columns))

    given = {"predictions": predictions} | ({} if against is None else {"against": against})
    models = [_predictions(name, values, labels, index) for name, values in given.items()]
    scored, rows = read_eval_set(data, "y", [*columns][1:], task, models)
    checked = None if decisions is None else read_checks([_matched(decisions, data)], scored, rows)
    point = operating_point(
        scored.classes, None if flag is None else str(flag), flag_share, cost_ratio
    )
    return Evaluation(scored, rows, checked, point, random_state)


def _table(name: str, frame: pd.DataFrame) -> Table:
    return replace(frame_table(frame), path=Path(name))


def _predictions(name: str, values: Any, labels: pd.Series, index: pd.Index) -> PredictionsTable:
    values = in_order(name, values, index)
    array = per_row(name, values, index, (1, 2))
    if isinstance(values, pd.DataFrame) and not isinstance(values.columns, pd.RangeIndex):
        names = [str(column).lower() for column in values]
        named = any(column == "prediction" or column.startswith("p_") for column in names)
        if named or len(names) > 1:
            return PredictionsTable.of(_table(name, values if named else values.add_prefix("p_")))
    if array.size == len(index):
        cells = pd.Series(array.ravel(), name="prediction").infer_objects()
        return PredictionsTable.of(_table(name, cells.to_frame()))
    classes = labels.dropna().convert_dtypes().drop_duplicates().sort_values().tolist()
    if array.shape[1] != len(classes):
        raise EndebiasError(
            f"{name} has {array.shape[1]} columns, and y has {len(classes)} classes. Name the "
            "columns: pandas.DataFrame(probabilities, columns=model.classes_)."
        )
    return PredictionsTable.of(_table(name, pd.DataFrame(array, columns=classes).add_prefix("p_")))


def _matched(decisions: Any, data: Table) -> Matched:
    if not isinstance(decisions, pd.DataFrame) or not {"row", "checked"} <= {*decisions}:
        raise EndebiasError("decisions must be a frame with the columns row and checked.")
    lines = _table("decisions", decisions.infer_objects())
    rows = quantities(lines, lines.column("row"))
    if (outside := ~np.isin(rows, np.arange(len(data)))).any():
        raise lines.cell_error(lines.column("row"), outside, "is no position in y.")
    return Matched(lines, rows.astype(int), lines.take(np.arange(0)), len(data))
