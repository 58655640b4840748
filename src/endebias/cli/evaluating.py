"""`endebias evaluate`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.cli import sampling, scorecard
from endebias.cli.predicting import Flagging, read_for, real_probabilities
from endebias.cli.predictions import read_predictions
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.labels import target_of
from endebias.data.table import TEXT, Table
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.reading import PredictionsTable, read_checks, read_eval_set
from endebias.metrics.scorecard import write_scores
from endebias.review.decisions.file import match_decisions
from endebias.saved.model import Model
from endebias.saved.outputs import check_file


@dataclass(frozen=True)
class Request:
    models: list[Path]  # the model, then any rival
    data: Path
    target: str | None
    groups: list[str]
    task: str | None
    dialect: Dialect
    identifier: str | None
    decisions: list[Path]
    flagging: Flagging
    sample: Path | None
    budget: int | None
    seed: int
    out: Path | None


def run(request: Request) -> None:
    paths, out = request.models, request.out
    if out:
        check_file(out, request.data, *paths, *request.decisions, suffixes=(".csv", ".json"))
    sampling.check(request.sample, request.budget, request.decisions, [request.data, *paths])
    saved = {path: Model.read(path) for path in paths if not path.is_file()}
    first = next(iter(saved.values()), None)
    table, target, groups, task, identifier = _reading(request, first)

    models = [
        _answers(path, saved[path], table, request.flagging)
        if path in saved
        else read_predictions(path, table, request.dialect)
        for path in paths
    ]
    scored, rows = read_eval_set(table, target, groups, task, models)
    files = [
        match_decisions(path, table, target, identifier, undecided=True)
        for path in request.decisions
    ]
    decisions = read_checks(files, scored, rows) if files else None
    result = Evaluation(
        scored, rows, decisions, request.flagging.point(scored.classes), request.seed
    )

    if out:
        write_scores(out, result.table, result.as_json())
    if request.sample:
        lines = result.to_check(request.budget or sampling.BUDGET)
        inputs = first.about.inputs if first else []
        sampling.write(request.sample, lines, table, target, identifier, scored.classes, inputs)
    else:
        scorecard.show(result, *map(str, paths))


def _reading(
    request: Request, model: Model | None
) -> tuple[Table, str, list[str], str | None, str | None]:
    """The data, with its target, groups, task and ids: as the options say, or as a model had."""
    target, groups, identifier = request.target, request.groups, request.identifier
    if not model:
        table = read_table(request.data, [target] if target else [], request.dialect)
        return table, target_of(table, target), groups, request.task, identifier
    about, table = model.about, read_for(model, request.data, request.dialect)
    return (
        table,
        target or table.match(about.target) or table.target or about.target,
        groups or [n for n in (about.group, *about.further_groups) if n and table.match(n)],
        "classification" if about.classes else "regression",
        identifier or table.match(about.identifier or ""),
    )


def _answers(path: Path, model: Model, table: Table, flagging: Flagging) -> PredictionsTable:
    outputs, classes, chances = model.outputs(table), model.about.classes, None
    answers = pd.Series(outputs[:, 0], table.cells.index, float)
    if classes:
        answers = pd.Series(np.array(classes, object)[outputs.argmax(axis=1)], answers.index, TEXT)
        chances = real_probabilities(model, outputs, needed=flagging.cost_ratio is not None)
    return PredictionsTable(Table(path, answers.to_frame("prediction")), classes or [], chances)
