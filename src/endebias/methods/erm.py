"""Empirical risk minimisation: the ordinary loss on the observed labels."""

from endebias.core.settings import Trial
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer

Settings = Trial


def fit(trainer: Trainer) -> Record:
    return trainer.fit()
