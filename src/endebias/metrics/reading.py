"""From tables of labels, answers and decisions, whether they came from files or from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.attributes import combined, read_attributes
from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.checks import checked_classes, class_codes
from endebias.data.labels import evident_task, labelled_rows, quantities
from endebias.data.limits import check_limit
from endebias.data.table import TEXT, Table
from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.sample.checks import Checks, broken_tickets
from endebias.review.decisions.file import Matched


@dataclass(frozen=True)
class PredictionsTable:
    """A model's answers, in the layout that `predict` writes."""

    table: Table
    classes: list[str]  # those with a column of probabilities
    probabilities: np.ndarray | None

    @classmethod
    def of(cls, table: Table) -> Self:
        names = [name for name in table.cells if name.lower().startswith("p_")]
        if not names:
            return cls(table, [], None)
        values = np.column_stack([quantities(table, table.cells[name]) for name in names])
        if (bad := (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 0.02)).any():
            problem = "is in a row whose probabilities do not add up to 1. Give one for each class."
            raise table.cell_error(table.cells[names[0]], bad, problem)
        return cls(table, [name[2:] for name in names], values)

    def column(self) -> pd.Series:
        if self.table.match("prediction"):
            return self.table.column("prediction")
        if self.probabilities is None:
            raise EndebiasError(
                f"{self.table.path} needs a column prediction, or a p_<class> for each class."
            )
        best = np.array(self.classes, object)[self.probabilities.argmax(axis=1)]
        return pd.Series(best, self.table.cells.index, TEXT, "prediction")


def read_eval_set(
    whole: Table,
    target: str,
    groups: Sequence[str],
    task: str | None,
    models: list[PredictionsTable],
) -> tuple[EvalSet, np.ndarray]:
    """Also gives the positions in `whole` of the rows that have a label."""
    named = [name for model in models for name in model.classes]
    rows = labelled_rows(whole, [target], named)
    table, answers = whole.take(rows), [model.column().iloc[rows] for model in models]
    cells, group = table.column(target), combined(read_attributes(table, groups, "to score"))
    if not named and (task or evident_task(table, cells)) == "regression":
        values = [Predictions(quantities(m.table, a)) for m, a in zip(models, answers, strict=True)]
        return EvalSet(quantities(table, cells), [], group, values), rows

    classes = _extended([], pd.Series(named, dtype=TEXT)) if len(models) > 1 else named
    classes = _extended(classes, cells)
    labels = codes(cells, classes)
    given = [classes[code] for code in np.unique(labels)]
    for model, column in zip(models, answers, strict=True):
        _compare_classes(model, column, table, cells, given)
        classes = _extended(classes, column)
    check_limit(f"The target {cells.name!r}, with the predictions,", len(classes), "classes")
    found = []
    for model, column in zip(models, answers, strict=True):
        chances = None
        if model.probabilities is not None:
            chances = np.zeros((len(rows), len(classes)))
            places = codes(pd.Series(model.classes, dtype=TEXT), classes)
            chances[:, places] = model.probabilities[rows]
        found.append(Predictions(class_codes(column, classes), chances))
    return EvalSet(labels, classes, group, found), rows


def _extended(classes: list[str], cells: pd.Series) -> list[str]:
    new = as_text(cells)[class_codes(cells, classes) < 0]
    return classes + categories(new.map(typed_text).rename(cells.name), literal=True)


def _compare_classes(
    model: PredictionsTable, answers: pd.Series, table: Table, labels: pd.Series, given: list[str]
) -> None:
    """A class that only one side has makes mistakes. Classes that never meet are a mix-up."""
    path, unseen = model.table.path, class_codes(answers, given) < 0
    gaps = is_missing(answers, model.table.literal) & (class_codes(answers, model.classes) < 0)
    if (gaps & unseen).any():
        raise model.table.cell_error(answers, gaps & unseen, "is missing.")
    unknown = class_codes(labels, model.classes) < 0
    if model.classes and unknown.all():
        problem = f"is not among the model's classes: {listed(model.classes, 10)}."
        raise table.cell_error(labels, unknown, problem)
    if not model.classes and unseen.all():
        problem = f"is not among the classes {listed(given, 10)}, and nor is any other prediction."
        raise model.table.cell_error(answers, unseen, problem)
    if model.classes and unknown.any():
        notice(
            f"{path} does not know the class {listed(as_text(labels)[unknown].unique())}, so it "
            f"is wrong on {counted(unknown.sum(), 'row')} with that label."
        )
    if unseen.any():
        notice(
            f"{path} predicts {listed(as_text(answers)[unseen].unique())} for "
            f"{counted(unseen.sum(), 'row')}. No row has that label, so they count as mistakes."
        )


def read_checks(files: Sequence[Matched], data: EvalSet, labelled: np.ndarray) -> Checks:
    """`labelled` holds the positions of the scored rows in the user's data."""
    unknown = -1 if data.classes else np.nan
    known = np.full(len(labelled), unknown)
    rows: list[int] = []
    texts: list[str] = []
    for file in files:
        if data.classes:
            values = checked_classes(file.lines, file.checked, data.classes)
        else:
            values = numbers(file.lines, file.checked, "Give the right value, or nothing.")
        found = pd.Index(labelled).get_indexer(file.rows)
        before = np.r_[known, unknown][found]
        if (torn := _decided(values, data) & _decided(before, data) & (before != values)).any():
            problem = "is for a row that an earlier file decides differently."
            raise file.lines.cell_error(file.checked, torn, problem)
        known = np.where(_decided(known, data), known, file.spread(values, unknown)[labelled])
        for lines, places in ((file.lines, found), (file.lost, np.full(len(file.lost), -1))):
            cells = as_text(lines.column("design")) if lines.match("design") else [""] * len(lines)
            if (broken := broken_tickets(data, places, cells)).any():
                problem = (
                    "does not fit its row. Either it was edited, or the row or its label has "
                    "changed since the sample was drawn. Use the data as it was, uncorrected."
                )
                raise lines.cell_error(lines.column("design"), broken, problem)
            rows, texts = [*rows, *places], [*texts, *cells]
    return Checks.of(data, known, rows, texts)


def _decided(values: np.ndarray, data: EvalSet) -> np.ndarray:
    return values >= 0 if data.classes else ~np.isnan(values)
