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
from endebias.metrics.operating import Flagging
from endebias.metrics.predictions import PredictionsTable, is_prediction, matched
from endebias.metrics.reading import Columns, evaluation_of
from endebias.review.decisions.file import Matched


def evaluate(
    y: Any,
    predictions: Any,
    sensitive_features: Any = None,
    *,
    against: Any = None,
    groups: Any = None,
    decisions: pd.DataFrame | None = None,
    flag: Any = None,
    flag_share: float | None = None,
    cost_ratio: float | None = None,
    task: str | None = None,
    random_state: int = 0,
) -> Evaluation:
    """Score any model by group. With a checked sample, estimate its true scores from wrong labels.

    Parameters
    ----------
    y : array-like
        The label of each row: a class or a quantity.
    predictions : array-like or DataFrame
        A class or a quantity for each row; or probabilities, with a column for each class in
        sorted order; or a frame whose columns are named by class, or as `endebias predict` does.
    sensitive_features : array-like or DataFrame, optional
        One column or several, whose values are the groups to score.
    against : array-like or DataFrame, optional
        A rival's predictions, to compare with on the same rows.
    groups : array-like, optional
        Each row's person, site or period. The intervals and the verdict allow for rows that
        share one.
    decisions : DataFrame, optional
        From `to_check`, with the true label of each `row`, a position in `y`, under `checked`.
    flag : class, optional
        The class to predict for `flag_share` or `cost_ratio`. By default it is 1, yes or true.
    flag_share : float, optional
        Flag this share of the rows: those in which the class is likeliest.
    cost_ratio : float, optional
        Flag wherever that is cheapest, if a miss costs this many other mistakes.
    task : "classification" or "regression", optional
        Needed if a target of numbers could be either.
    random_state : int
        Seeds the sample, and the intervals that come from random draws.

    Returns
    -------
    Evaluation
        With `table`, `worst_group`, `gaps`, `verdict`, `as_json()` and `to_check(budget)`.

    Examples
    --------
    >>> truth = np.arange(1000) % 2
    >>> y = np.where(np.arange(1000) % 5 == 0, 1 - truth, truth)  # A fifth are wrong.
    >>> float(evaluate(y, truth).table.accuracy[0])
    0.8
    >>> sample = evaluate(y, truth).to_check(100)
    >>> sample["checked"] = truth[sample.row]
    >>> float(evaluate(y, truth, decisions=sample).table.accuracy[0].round(2))
    1.0
    """
    if task not in (None, "classification", "regression"):
        raise EndebiasError(f"task is 'classification' or 'regression', not {task!r}.")
    if np.ndim(y) != 1 or not len(y):
        raise EndebiasError(f"y needs a label for each row, not shape {np.shape(y)}.")
    index = with_index(y, predictions, sensitive_features, against, groups)[1]
    labels = pd.Series(per_row("y", y, index, (1,))).infer_objects()
    cells = {"y": labels}
    if sensitive_features is not None:
        features = per_row("sensitive_features", sensitive_features, index, (1, 2))
        for number, values in enumerate(features.reshape(len(index), -1).T, 1):
            cells[f"sensitive feature {number}"] = pd.Series(values).infer_objects()
    columns = Columns("y", [*cells][1:], task, fold_by=None if groups is None else "groups")
    if groups is not None:
        cells["groups"] = pd.Series(per_row("groups", groups, index, (1,))).infer_objects()
    data = _table("y", pd.DataFrame(cells))

    given = {"predictions": predictions} | ({} if against is None else {"against": against})
    tables = [_predictions(name, values, labels, index) for name, values in given.items()]
    ids = _ids(index, tables)
    models = [PredictionsTable.of(matched(table, ids)) for table in tables]
    lines = [] if decisions is None else [_matched(decisions, data)]
    flagging = Flagging(None if flag is None else str(flag), flag_share, cost_ratio)
    return evaluation_of(data, columns, models, lines, flagging, random_state)


def _table(name: str, frame: pd.DataFrame) -> Table:
    return replace(frame_table(frame), path=Path(name))


def _ids(index: pd.Index, tables: list[Table]) -> Table:
    """What names the rows: the index, if a frame has it as a column, or else a frame's own ids."""
    if any(table.match(str(index.name)) for table in tables):
        return _table("the index of y", index.to_frame(index=False))
    return next((t for t in tables if not all(map(is_prediction, t.cells))), tables[0])


def _predictions(name: str, values: Any, labels: pd.Series, index: pd.Index) -> Table:
    values = in_order(name, values, index)
    array = per_row(name, values, index, (1, 2))
    if isinstance(values, pd.DataFrame) and not isinstance(values.columns, pd.RangeIndex):
        named = any(is_prediction(str(column)) for column in values)
        if named or values.shape[1] > 1:
            return _table(name, values if named else values.add_prefix("p_"))
    if array.size == len(index):
        cells = pd.Series(array.ravel(), name="prediction").infer_objects()
        return _table(name, cells.to_frame())
    classes = labels.dropna().convert_dtypes().drop_duplicates().sort_values().tolist()
    if array.shape[1] != len(classes):
        raise EndebiasError(
            f"{name} has {array.shape[1]} columns, and y has {len(classes)} classes. Name the "
            "columns: pandas.DataFrame(probabilities, columns=model.classes_)."
        )
    return _table(name, pd.DataFrame(array, columns=classes).add_prefix("p_"))


def _matched(decisions: Any, data: Table) -> Matched:
    if not isinstance(decisions, pd.DataFrame) or not {"row", "checked"} <= {*decisions}:
        raise EndebiasError("decisions must be a frame with the columns row and checked.")
    lines = _table("decisions", decisions.infer_objects())
    rows = quantities(lines, lines.column("row"))
    if (outside := ~np.isin(rows, np.arange(len(data)))).any():
        raise lines.cell_error(lines.column("row"), outside, "is no position in y.")
    return Matched(lines, rows.astype(int), lines.take(np.arange(0)), len(data))
