"""END's baseline for regression: oversample the rows of largest loss after a first run."""

import torch
from pydantic import NonNegativeFloat, PositiveInt

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    first_epochs: PositiveInt = 1
    rows: PositiveInt = 500
    copies: NonNegativeFloat = 5


def fit(trainer: Trainer) -> Record:
    first = trainer.network("first")
    trainer.train("first", first, trainer.plain_loss(first), epochs=trainer.settings.first_epochs)
    losses = trainer.criterion(trainer.predict(first, TRAIN), trainer.labels)
    ranks = torch.argsort(losses.argsort(dim=-1, descending=True, stable=True))
    return trainer.oversample(ranks < trainer.setting("rows"))
