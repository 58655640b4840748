"""`endebias evaluate`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from endebias.cli import scorecard
from endebias.cli.predicting import probabilities, read_for
from endebias.cli.predictions import read_predictions
from endebias.core.errors import EndebiasError
from endebias.inputs.annotations import checked_classes
from endebias.inputs.categories import as_text, categories, codes, is_missing
from endebias.inputs.dialect import Dialect
from endebias.inputs.examples import combined, labelled_rows, quantities, read_attributes, target_of
from endebias.inputs.notices import listed
from endebias.inputs.reading import read_table
from endebias.inputs.table import Table
from endebias.inputs.targets import evident_task
from endebias.saved.model import Model
from endebias.saved.outputs import check_file


@dataclass(frozen=True)
class Answers:
    """A model's, for the labelled rows of `table`."""

    table: Table
    target: str
    groups: list[str]
    classes: list[str] | None
    predictions: np.ndarray
    probabilities: np.ndarray | None


def run(
    model: Path,
    data: Path,
    target: str | None,
    groups: list[str],
    task: str | None,
    dialect: Dialect,
    out: Path | None,
) -> None:
    if out:
        check_file(out, data, model, suffixes=(".csv", ".json"))
    if model.is_file():
        answers = _from_file(model, data, target, task, dialect)
    else:
        answers = _from_model(Model.read(model), data, target, dialect)
    table, classes = answers.table, answers.classes
    cells = table.column(answers.target)
    y = codes(cells, classes) if classes else quantities(table, cells)
    if classes and (y < 0).any():
        problem = f"is not among the model's classes: {listed(classes, 10)}."
        raise table.cell_error(cells, y < 0, problem)
    group = combined(read_attributes(table, groups or answers.groups, "to score"))
    card = scorecard.Scorecard.of(y, answers.predictions, answers.probabilities, classes, group)
    card.show()
    if out:
        card.write(out)


def _from_model(model: Model, data: Path, target: str | None, dialect: Dialect) -> Answers:
    about, table = model.about, read_for(model, data, dialect)
    target = target or table.match(about.target) or table.target or about.target
    table = table.take(labelled_rows(table, [target], about.classes or ()))
    groups = [name for name in (about.group, *about.further_groups) if name and table.match(name)]
    outputs = model.outputs(table)
    if not about.classes:
        return Answers(table, target, groups, None, outputs[:, 0], None)
    # Calibration is judged at the real class shares, where the model has them.
    chances = probabilities(model, outputs, "real" if about.real_shares else "balanced")
    return Answers(table, target, groups, about.classes, outputs.argmax(axis=1), chances)


def _from_file(
    path: Path, data: Path, target: str | None, task: str | None, dialect: Dialect
) -> Answers:
    whole = read_table(data, [target] if target else [], dialect)
    target, found = target_of(whole, target), read_predictions(path, whole, dialect)
    rows = labelled_rows(whole, [target], found.classes)
    table, answers = whole.take(rows), found.table.take(rows)
    chances = None if found.probabilities is None else found.probabilities[rows]
    if not answers.match("prediction"):
        if chances is None:
            raise EndebiasError(f"{path} needs a column prediction, or a p_<class> for each class.")
        return Answers(table, target, [], found.classes, chances.argmax(axis=1), chances)
    cells = answers.column("prediction")
    if chances is None and (task or evident_task(table, table.column(target))) == "regression":
        return Answers(table, target, [], None, quantities(answers, cells), None)
    classes = found.classes or categories(as_text(table.column(target)), literal=True)
    predictions = checked_classes(answers, cells, classes)
    if (predictions < 0).any():
        raise answers.cell_error(cells, is_missing(cells), "is missing.")
    return Answers(table, target, [], classes, predictions, chances)
