"""`evaluate` on files: saved models or predictions, a table of labels, and decisions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.data.cells.categories import as_text, is_missing
from endebias.data.columns.roles import FEW
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.labels import target_of
from endebias.data.table import TEXT, Table
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.operating import Flagging
from endebias.metrics.predictions import PredictionsTable, read_predictions
from endebias.metrics.reading import Columns, evaluation_of
from endebias.review.decisions.file import match_decisions
from endebias.review.decisions.keys import id_columns
from endebias.review.sample import check_sample_folder, write_sample
from endebias.saved.description import Description
from endebias.saved.model import Model
from endebias.saved.outputs import check_file
from endebias.saved.predict import read_for

BUDGET = 200


@dataclass(frozen=True)
class Files:
    models: list[Path]  # the model, then any rival: folders written by fit, or predictions
    data: Path
    dialect: Dialect
    decisions: list[Path]
    out: Path | None = None  # for the scores
    sample: Path | None = None  # a folder for rows to check


def evaluate_files(
    files: Files, given: Columns, flagging: Flagging, budget: int | None, seed: int
) -> tuple[Evaluation, int]:
    """Writes the outputs. Also gives the number of rows that were drawn to be checked."""
    inputs = [files.data, *files.models]
    if files.out:
        check_file(files.out, *inputs, *files.decisions, suffixes=(".csv", ".json"))
    if files.sample:
        check_sample_folder(files.sample, files.decisions, inputs)
    elif budget:
        raise EndebiasError("--budget needs --sample, the folder for the rows to check.")

    saved = {path: Model.read(path) for path in files.models if not path.is_file()}
    fitted = [model.about for model in saved.values()]
    if saved:
        table = read_for(next(iter(saved.values())), files.data, files.dialect)
    else:
        table = read_table(files.data, [given.target] if given.target else [], files.dialect)
    columns = _completed(given, table, fitted)
    models = [
        _predicted(path, saved[path], table, flagging)
        if path in saved
        else read_predictions(path, table, files.dialect, columns.identifier)
        for path in files.models
    ]
    decisions = [
        match_decisions(path, table, columns.target, columns.identifier, undecided=True)
        for path in files.decisions
    ]
    result = evaluation_of(table, columns, models, decisions, flagging, seed)

    if files.out:
        result.write(files.out)
    if not files.sample:
        return result, 0
    lines = result.to_check(budget or BUDGET)
    write_sample(
        files.sample, lines, table, columns.target, columns.identifier, result.classes, fitted
    )
    return result, lines.checked.isna().sum()


def _completed(given: Columns, table: Table, fitted: list[Description]) -> Columns:
    """As the options say, or else as the first saved model had them."""
    target, groups, task, identifier = given.target, given.groups, given.task, given.identifier
    if fitted:
        about = fitted[0]
        target = target or table.match(about.target) or table.target or about.target
        groups = groups or [n for n in (about.group, *about.further_groups) if n and table.match(n)]
        task = "classification" if about.classes else "regression"
        identifier = identifier or table.match(about.identifier or "")
    else:
        target = target_of(table, target or None)
    people = given.fold_by or _people(table, target, groups, identifier, fitted)
    return Columns(target, groups, task, identifier, people)


def _people(
    table: Table, target: str, groups: list[str], identifier: str | None, fitted: list[Description]
) -> str | None:
    """The column that `fit` held rows out by, or else an id that repeats, as `fit` finds one."""
    folded_by = [about.fold_by for about in fitted if about.fold_by]
    if folded_by and not any(map(table.match, folded_by)):
        notice(
            f"The model was fitted with --fold-by {folded_by[0]}, which {table.path} lacks. If "
            "several rows are of one person, name that column with --fold-by."
        )
    named = [table.match(name or "") for name in (*folded_by, identifier)]
    used = {*map(table.match, groups), *(column.name for a in fitted for column in a.inputs)}
    likely = [name for name in id_columns(table, target, None) if name not in used]
    for name in filter(None, [*named, *likely]):
        ids = as_text(table.cells[name])[~is_missing(table.cells[name], table.literal)]
        if (1 if name in named else FEW) < ids.nunique() < len(ids):
            return name
    return None


def _predicted(path: Path, model: Model, table: Table, flagging: Flagging) -> PredictionsTable:
    outputs, classes, chances = model.outputs(table), model.about.classes, None
    values = pd.Series(outputs[:, 0], table.cells.index, float)
    if classes:
        values = pd.Series(np.array(classes, object)[model.decide(outputs)], values.index, TEXT)
        chances = model.real_probabilities(outputs, needed=flagging.cost_ratio is not None)
    cells = Table(path, values.to_frame("prediction"))
    return PredictionsTable(cells, classes or [], chances, real_shares=True)
