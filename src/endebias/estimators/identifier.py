"""END's first step, on all rows of a task."""

import numpy as np

from endebias.core import scf
from endebias.core.data import TRAIN, Observed
from endebias.estimators.options import IdentifierOptions
from endebias.methods import end
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer


def all_for_training(y: np.ndarray) -> Observed:
    return Observed(y[None], np.full((1, len(y)), TRAIN))


def row_uncertainty(task: Task, options: IdentifierOptions, batch_size: int) -> np.ndarray:
    settings = end.Identifier(
        epochs=options.epochs, lr=options.lr, batch_size=batch_size, weight_decay=1e-4
    )
    snapshots, _ = end.identify(Trainer(task, [Member(0, 0, settings)]))
    return scf.uncertainty(snapshots[0])
