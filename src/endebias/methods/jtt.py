"""Just Train Twice (Liu et al. 2021): oversample the rows that a short first run gets wrong."""

from pydantic import NonNegativeFloat, PositiveInt

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    first_epochs: PositiveInt = 1
    copies: NonNegativeFloat = 50


def fit(trainer: Trainer) -> Record:
    first = trainer.network("first")
    trainer.train("first", first, trainer.plain_loss(first), epochs=trainer.settings.first_epochs)
    return trainer.oversample(trainer.predict(first, TRAIN).argmax(-1) != trainer.labels)
