"""Does END's identifier learn at these settings? Its first epochs, on the validation rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.metrics import roc_auc_score

from endebias.core.data import TEST, TRAIN, VALIDATION, Observed, Truth
from endebias.core.settings import Strict
from endebias.end import scf, steps
from endebias.study.corruptions import Clean, corrupt
from endebias.study.runs.identifier import in_rare_groups
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer
from endebias.training.vitals import NotLearning


class Case(Strict):
    data: str
    noise: float = Field(0.0, ge=0, lt=1)
    identifier: dict[str, float | str]  # over `paper`'s


class Rehearsal(Strict):
    run: list[str]
    side: PositiveInt  # of images, in pixels
    cases: dict[str, Case]


class Slice(Strict):
    """What the 15-minute slice changes in the sections of `paper`."""

    noise: float = Field(ge=0, lt=1)
    side: PositiveInt  # of images, in pixels
    erm: dict[str, Any]
    jtt: dict[str, Any]
    identifier: dict[str, Any]
    end: dict[str, Any]


def first_fold(prepared: Path, noise: float, seed: int) -> Observed:
    split = np.load(prepared / "split.npy")[:1]
    labels = corrupt(None, Clean.read(prepared), noise, np.random.default_rng(seed))
    return Observed(np.where(split == TEST, -1, labels), split)


def curve(task: Task, settings: steps.Identifier, truth: Truth) -> Iterator[dict[str, float | str]]:
    """A row for each epoch, or the cause of a failure. Only the scoring reads `truth`."""
    trainer = Trainer(task, [Member(0, 0, settings.model_copy(update={"evaluate_every": 1}))])
    try:
        [outputs], _ = steps.identify(trainer, (VALIDATION,))
    except NotLearning as error:
        yield {"failure": str(error)}
        return
    train, validation = truth[trainer.rows(TRAIN)], truth[trainer.rows(VALIDATION)]
    for epoch, latest in enumerate(outputs, 1):
        scores = (
            _class_scores(latest, validation, train)
            if task.classes
            else _quantity_scores(latest[:, 0], validation.target)
        )
        yield {"epoch": epoch, **scores}


def _class_scores(logits: np.ndarray, validation: Truth, train: Truth) -> dict[str, float]:
    rare = in_rare_groups(validation, train)
    return {
        "common_accuracy": (logits.argmax(-1) == validation.target)[~rare].mean(),
        "rare_auc": roc_auc_score(rare, scf.uncertainty(logits[None])),
    }


def _quantity_scores(predictions: np.ndarray, target: np.ndarray) -> dict[str, float]:
    return {
        "mse": np.square(predictions - target).mean(),
        "variance": target.var(),
        "deviation_of_outputs": predictions.std(),
    }
