"""From tables of labels, predictions and decisions, whether they came from files or from Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice, quietly
from endebias.data.attributes import combined, read_attributes
from endebias.data.cells.categories import as_text, categories, codes, identity, is_missing
from endebias.data.checks import checked_classes, class_codes, new_classes
from endebias.data.labels import evident_task, labelled_rows, quantities
from endebias.data.limits import check_limit
from endebias.data.table import TEXT, Table
from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.operating import Flagging, seem_balanced
from endebias.metrics.predictions import PredictionsTable
from endebias.metrics.sample.checks import Checks, broken_tickets
from endebias.review.decisions import checked_values
from endebias.review.decisions.checks import Lines
from endebias.review.decisions.file import Matched


@dataclass(frozen=True)
class Columns:
    """The roles of the data's columns."""

    target: str  # empty until it is known
    groups: list[str]
    task: str | None = None
    identifier: str | None = None
    fold_by: str | None = None  # the rows that share a value of it are one person's


def evaluation_of(
    table: Table,
    columns: Columns,
    models: list[PredictionsTable],
    decisions: Sequence[Matched],
    flagging: Flagging,
    seed: int,
) -> Evaluation:
    """Each of the `models` has a line for each row of `table`, in order."""
    data, rows = _eval_set(table, columns, models, decisions)
    people = None
    if columns.fold_by:
        people = table.column(columns.fold_by).iloc[rows]
        data = replace(data, units=_units(table, people))
    lines = Lines(table, [str(table.column(columns.target).name)], np.arange(len(table)))
    checks = read_checks(decisions, data, rows, lines) if decisions else None
    point = flagging.point(data.classes)
    for given, model in zip(models, data.models, strict=True):
        doubted = flagging.cost_ratio and not given.real_shares
        if (
            doubted
            and model.probabilities is not None
            and seem_balanced(model.probabilities, data.labels)
        ):
            raise EndebiasError(
                f"The probabilities in {given.table.path} take the classes to be equally common, "
                "or seem to, and a cost ratio needs them at the real shares. Get those from "
                "predict --shares real, or predict_proba(X, shares='real'). Or give the predicted "
                "classes alone, to find what they cost."
            )
    return Evaluation(data, rows, checks, point, seed, None if people is None else str(people.name))


def _units(table: Table, people: pd.Series) -> np.ndarray:
    """A row without a value is a person of its own."""
    which, spellings = as_text(people).factorize()
    units = spellings.map(identity).factorize()[0][which]
    units = np.where(is_missing(people, table.literal), len(units) + np.arange(len(units)), units)
    if len(units) > 1 and not np.ptp(units):
        raise EndebiasError(f"{people.name!r} has one value, but an interval needs several people.")
    return units


def _eval_set(
    whole: Table,
    columns: Columns,
    models: list[PredictionsTable],
    decisions: Sequence[Matched],
) -> tuple[EvalSet, np.ndarray]:
    """Also gives the positions in `whole` of the rows that have a label."""
    target, groups, task = columns.target, columns.groups, columns.task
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
    for file in decisions:
        with quietly():  # The table will show such a class, and no model learns it here.
            classes = classes + new_classes(file.lines, file.checked, classes)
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


def read_checks(
    files: Sequence[Matched], data: EvalSet, labelled: np.ndarray, source: Lines
) -> Checks:
    """`labelled` holds the positions of the scored rows in `source`, the user's data."""
    unknown = -1 if data.classes else np.nan
    known = np.full(len(labelled), unknown)
    rows: list[int] = []
    texts: list[str] = []
    for file in files:
        if data.classes:
            values = checked_classes(file.lines, file.checked, data.classes)
        else:
            values = checked_values.of([file], source)[file.rows]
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
