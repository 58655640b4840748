"""Run all repeats and trials of a method on one cell, and store what evaluation needs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from inspect import signature
from itertools import groupby
from pathlib import Path

import numpy as np
from safetensors.torch import save

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.core.scores import answers, mean_squared_error, worst_group_accuracy
from endebias.core.settings import Trial
from endebias.study.common.records import RunInfo, Scores
from endebias.training.recorder import Judge, Record
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer, teams

# A method gets one of these only by naming it as a parameter of its `fit`.
PRIVILEGES: dict[str, Callable[[Truth, Trainer], object]] = {
    "training_attribute": lambda truth, trainer: truth.attribute[trainer.rows(TRAIN)],
    "validation_truth": lambda truth, trainer: truth[trainer.rows(VALIDATION)],
}


def all_members(task: Task, trials: Sequence[Trial]) -> list[Member]:
    repeats = range(len(task.observed.labels))
    return [Member(r, index, trial) for r in repeats for index, trial in enumerate(trials)]


def run_method(
    fit: Callable[..., Record],
    task: Task,
    members: Sequence[Member],
    truth: Truth,
    folder: Path,
    too_small: Collection[int] = (),
) -> None:
    """Write each repeat's scores, and the weights that do best on the validation rows."""

    def judge(repeat: int) -> Judge:
        held_out = truth[task.observed.rows(repeat, VALIDATION)]
        return Judge(partial(_merit, truth=held_out, too_small=too_small))

    privileges = [name for name in PRIVILEGES if name in signature(fit).parameters]

    def train(chosen: Sequence[Member]) -> Iterator[tuple[Member, Record, int]]:
        for team in teams(task, chosen):
            trainer, watcher = Trainer(task, team), judge(team[0].repeat)
            given = {name: PRIVILEGES[name](truth, trainer) for name in privileges}
            with watcher.watching():
                record = fit(trainer, **given)
            record.weights = watcher.kept.get(record, record.weights)
            yield from ((member, record, position) for position, member in enumerate(team))

    searches_once = members[0].settings.search == "first_repeat"
    results = list(train([m for m in members if m.repeat == 0 or not searches_once]))
    if searches_once:
        merits = {m.trial: judge(0).merit(r.validation[at]).max() for m, r, at in results}
        results += train(_winners(members, merits))

    for repeat, entries in groupby(results, key=lambda entry: entry[0].repeat):
        _write_repeat(list(entries), repeat, judge(repeat), folder)
    trials = {member.trial: member.settings.model_dump() for member in members}
    info = RunInfo(trials=trials, privileges=privileges)
    (folder / "run.json").write_text(info.model_dump_json(indent=1))


def _winners(members: Sequence[Member], merits: dict[int, float]) -> list[Member]:
    """Each later repeat's best trial by `merits`. It may lack some, as an SCF set can be empty."""
    later = groupby((m for m in members if m.repeat), key=lambda member: member.repeat)
    return [max(own, key=lambda m: merits.get(m.trial, -np.inf)) for _, own in later]


def _merit(scores: np.ndarray, truth: Truth, too_small: Collection[int]) -> np.ndarray:
    if scores.shape[-1] == 1:
        return -mean_squared_error(answers(scores), truth.target)
    return worst_group_accuracy(answers(scores), truth.target, truth.group, too_small)


def _write_repeat(
    entries: list[tuple[Member, Record, int]], repeat: int, judge: Judge, folder: Path
) -> None:
    chosen_sets = [r.oversampled[i] for _, r, i in entries if r.oversampled is not None]
    scores = Scores(
        validation=np.stack([record.validation[i] for _, record, i in entries]),
        test=np.stack([record.test[i] for _, record, i in entries]),
        trials=np.array([member.trial for member, _, _ in entries]),
        epochs=np.array(entries[0][1].epochs),
        oversampled=np.array(chosen_sets, bool),
    )
    scores.write(folder, repeat)
    _, record, position = entries[judge.merit(scores.validation).max(axis=1).argmax()]
    weights = {key: value.contiguous() for key, value in record.weights[position].items()}
    (folder / f"repeat{repeat}.safetensors").write_bytes(save(weights))
