"""Run all repeats and trials of a method on one cell, and store what evaluation needs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from safetensors.torch import save

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.metrics.scores import answers, mean_squared_error, worst_group_accuracy
from endebias.study.common.privileges import declared
from endebias.study.common.records import RunInfo, Scores, describe
from endebias.training.recorder import Judge, Record
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer, teams
from endebias.training.vitals import NotLearning

Result = tuple[Member, Record, int]  # and its position in that record

# A method gets one of these only by naming it as a parameter of its `fit`.
ON_OFFER: dict[str, Callable[[Truth, Trainer], object]] = {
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
    skipped: Collection[Member] = (),
) -> None:
    """Write each repeat's scores, and the weights that do best on the validation rows.

    A member that does not learn is left out, unless its repeat would then have none.
    """

    def judge(repeat: int) -> Judge:
        held_out = truth[task.observed.rows(repeat, VALIDATION)]
        return Judge(partial(_merit, truth=held_out, too_small=too_small))

    privileges = declared(fit)
    if lacking := [name for name in privileges if name not in ON_OFFER]:
        raise EndebiasError(f"Only the benchmark offers {', '.join(lacking)} to a method.")
    alive, failures = [member for member in members if member not in skipped], []

    def give_up(member: Member, cause: str) -> None:
        alive.remove(member)
        failures.append(
            f"Repeat {member.repeat}, {describe(member.settings.model_dump())}. {cause}"
        )
        if all(other.repeat != member.repeat for other in alive):
            raise EndebiasError(f"No trial of this repeat learnt. {failures[-1]}")
        print(f"Left out: {failures[-1]}")

    def train(chosen: Sequence[Member]) -> Iterator[Result]:
        for team in teams(task, chosen):
            trainer, watcher = Trainer(task, team), judge(team[0].repeat)
            given = {name: ON_OFFER[name](truth, trainer) for name in privileges}
            try:
                with watcher.watching():
                    record = fit(trainer, **given)
            except NotLearning as error:
                for position, cause in error.causes.items():
                    give_up(team[position], cause)
                yield from train([member for member in team if member in alive])
                continue
            record.weights = watcher.kept.get(record, record.weights)
            yield from ((member, record, position) for position, member in enumerate(team))

    searches_once = members[0].settings.search == "first_repeat"
    results = list(train([m for m in alive if m.repeat == alive[0].repeat or not searches_once]))
    merits = {m.trial: judge(m.repeat).merit(r.validation[at]).max() for m, r, at in results}
    while waiting := _winners(alive, merits, done={member.repeat for member, _, _ in results}):
        results += train(waiting)

    for repeat, entries in groupby(results, key=lambda entry: entry[0].repeat):
        _write_repeat(list(entries), repeat, judge(repeat), folder)
    trials = {member.trial: member.settings.model_dump() for member in members}
    info = RunInfo(trials=trials, privileges=privileges, failures=failures)
    (folder / "run.json").write_text(info.model_dump_json(indent=1))


def _winners(members: list[Member], merits: dict[int, float], done: set[int]) -> list[Member]:
    """The best trial by `merits` of each repeat that is not done. A repeat may lack some."""
    later = groupby((m for m in members if m.repeat not in done), key=lambda member: member.repeat)
    return [max(own, key=lambda m: merits.get(m.trial, -np.inf)) for _, own in later]


def _merit(scores: np.ndarray, truth: Truth, too_small: Collection[int]) -> np.ndarray:
    if scores.shape[-1] == 1:
        return -mean_squared_error(answers(scores), truth.target)
    return worst_group_accuracy(answers(scores), truth.target, truth.group, too_small)


def _write_repeat(entries: list[Result], repeat: int, judge: Judge, folder: Path) -> None:
    chosen_sets = [r.oversampled[i] for _, r, i in entries if r.oversampled is not None]
    epochs = max((record.epochs for _, record, _ in entries), key=len)

    def padded(scores: np.ndarray) -> np.ndarray:
        """A trial that stopped early stays as it was. Selection takes the first of equals."""
        return np.pad(scores, [(0, len(epochs) - len(scores)), (0, 0), (0, 0)], "edge")

    scores = Scores(
        validation=np.stack([padded(record.validation[i]) for _, record, i in entries]),
        test=np.stack([padded(record.test[i]) for _, record, i in entries]),
        trials=np.array([member.trial for member, _, _ in entries]),
        epochs=np.array(epochs),
        oversampled=np.array(chosen_sets, bool),
    )
    scores.write(folder, repeat)
    _, record, position = entries[judge.merit(scores.validation).max(axis=1).argmax()]
    weights = {key: value.contiguous() for key, value in record.weights[position].items()}
    (folder / f"repeat{repeat}.safetensors").write_bytes(save(weights))
