"""A saved model's predictions for the rows of a file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.data.cells.categories import as_text
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.table import Table
from endebias.metrics.eval_set import Predictions
from endebias.metrics.operating import Flagging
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
) -> tuple[pd.DataFrame, str | None]:
    """Gives what it wrote, and the class that was flagged, if any."""
    check_file(out, data)
    model, flag = Model.read(folder), None
    classes = model.about.classes
    point = flagging.point(classes)
    table = read_for(model, data, dialect)
    outputs = model.outputs(table)
    if classes:
        columns = [f"p_{name}" for name in classes]
        frame = pd.DataFrame(probabilities(model, outputs, shares), columns=columns)
        best = outputs.argmax(axis=1)
        if point:
            chances = real_probabilities(model, outputs, needed=point.cost_ratio is not None)
            best, flag = point.applied(Predictions(best, chances)).values, classes[point.flag]
        frame.insert(0, "prediction", np.array(classes, object)[best])
    else:  # As text, because a price or a date needs more than the writer's six digits.
        frame = pd.DataFrame({"prediction": np.char.mod("%.10g", outputs[:, 0])})
    if data.is_dir():
        frame["image"] = table.cells.image.to_numpy()
    if identifier := identifier or table.match(model.about.identifier or ""):
        frame = with_identifier(frame, table.column(identifier))
    write_csv(frame, out)
    return frame, flag


def read_for(model: Model, data: Path, dialect: Dialect) -> Table:
    dialect = replace(dialect, missing=dialect.missing or tuple(model.about.missing))
    return read_table(data, model.column_names(), dialect)


def probabilities(model: Model, logits: np.ndarray, shares: str) -> np.ndarray:
    """Only the robust method balances the classes, so only its probabilities can be moved."""
    if shares == "real" and (real := model.about.real_shares):
        logits = real.factor * logits + real.biases
    elif shares == "real" and model.about.method == "robust":
        raise EndebiasError("This model was saved without the real class shares. Fit it again.")
    return softmax(logits, axis=1)


def real_probabilities(model: Model, logits: np.ndarray, needed: bool) -> np.ndarray:
    """At the real class shares. Unless those are `needed`, an old model's balanced ones will do."""
    return probabilities(model, logits, "real" if needed or model.about.real_shares else "balanced")


def with_identifier(frame: pd.DataFrame, cells: pd.Series) -> pd.DataFrame:
    name = f"data_{cells.name}" if cells.name in frame else cells.name
    return frame.assign(**{str(name): as_text(cells).to_numpy()})
