"""Why END works or not: which rows its identifier is unsure of, as its snapshots add up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
from sklearn.metrics import roc_auc_score

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.core.settings import Strict
from endebias.end import scf, steps
from endebias.study.evaluation.classification import composition, is_minority
from endebias.study.runs.identifier import in_rare_groups
from endebias.training.networks import Network
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer

TAUS = (0.01, 0.05, 0.1, 0.2)


class Case(Strict):
    name: str = Field(pattern=r"^\w+$")
    data: str
    noise: float = Field(ge=0, lt=1)
    head_only: bool = False
    identifier: dict[str, float | str] = Field(default_factory=dict)  # over the profile's


class Mechanism(Strict):
    cases: list[Case]
    reports: list[Literal["mechanism"]]


def head_only(task: Task) -> Task:
    def build(seeds: Sequence[int]) -> Network:
        network = task.build(seeds)
        network.freeze_body()
        return network

    return replace(task, build=build)


def trace(task: Task, settings: steps.Identifier, truth: Truth) -> Iterator[dict[str, float]]:
    """A row for each snapshot and τ of the first repeat. Only the scoring reads `truth`."""
    trainer = Trainer(task, [Member(0, 0, settings)])
    [snapshots], _ = steps.identify(trainer, (TRAIN, VALIDATION))
    train, validation = truth[trainer.rows(TRAIN)], truth[trainer.rows(VALIDATION)]
    labels, rare = task.observed.labels[0, trainer.rows(TRAIN)], is_minority(train)
    flipped = labels != train.target
    for count, latest in enumerate(snapshots, 1):
        entropy, held_out = np.split(scf.uncertainty(snapshots[:count]), [len(labels)])
        answers = latest[: len(labels)].argmax(-1)
        scores = {
            "snapshots": count,
            "rare_rows": rare.mean(),
            "rare_auc": roc_auc_score(rare, entropy),
            "validation_rare_auc": roc_auc_score(in_rare_groups(validation, train), held_out),
            "flips_learnt": (answers == labels)[flipped].mean() if flipped.any() else np.nan,
        }
        for tau in TAUS:
            chosen = entropy > scf.Gamma.fit(entropy).cutoff(tau)
            yield scores | {"tau": tau} | composition(chosen, train, labels)
