"""Generalised cross-entropy (Zhang and Sabuncu 2018), a loss that resists wrong labels."""

from pydantic import Field
from torch import Tensor

from endebias.core.settings import Trial
from endebias.training.losses import generalised_cross_entropy
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    q: float = Field(0.7, gt=0, le=1)


def fit(trainer: Trainer) -> Record:
    network, q = trainer.network(), trainer.setting("q")

    def loss(batch: Tensor, rows: Tensor) -> Tensor:
        return generalised_cross_entropy(network(batch), trainer.labels[:, rows], q)

    return trainer.fit(network, loss)
