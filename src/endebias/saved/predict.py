"""A saved model's predictions for the rows of a file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.notices import quietly
from endebias.data.cells.categories import as_text
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.table import Table
from endebias.metrics.operating import Flagging
from endebias.saved import explain
from endebias.saved.model import Model
from endebias.saved.outputs import check_file


def write_predictions(
    folder: Path,
    data: Path,
    out: Path,
    dialect: Dialect,
    identifier: str | None,
    shares: str,
    flagging: Flagging,
    reasons: int = 0,
) -> tuple[pd.DataFrame, str | None]:
    """Gives what it wrote, and the class that was flagged, if any."""
    check_file(out, data)
    model, flag = Model.read(folder), None
    classes = model.about.classes
    flagging.point(classes)  # Bad options are refused before the work.
    table = read_for(model, data, dialect)
    outputs, best = model.outputs(table), None
    if classes:
        columns = [f"p_{name}" for name in classes]
        frame = pd.DataFrame(model.probabilities(outputs, shares), columns=columns)
        point = model.operating_point(flagging, len(table))
        best, flag = model.decide(outputs, point), classes[point.flag] if point else None
        frame.insert(0, "prediction", np.array(classes, object)[best])
    else:  # As text, because a price or a date needs more than the writer's six digits.
        frame = pd.DataFrame({"prediction": np.char.mod("%.10g", outputs[:, 0])})
    if reasons:
        with quietly():
            frame = frame.join(explain.reasons(model, table, reasons, best))
    if data.is_dir():
        frame["image"] = table.cells.image.to_numpy()
    if identifier := identifier or table.match(model.about.identifier or ""):
        frame = with_identifier(frame, table.column(identifier))
    write_csv(frame, out)
    return frame, flag


def read_for(model: Model, data: Path, dialect: Dialect) -> Table:
    dialect = replace(dialect, missing=dialect.missing or tuple(model.about.missing))
    return read_table(data, model.column_names(), dialect)


def with_identifier(frame: pd.DataFrame, cells: pd.Series) -> pd.DataFrame:
    name = f"data_{cells.name}" if cells.name in frame else cells.name
    return frame.assign(**{str(name): as_text(cells).to_numpy()})
