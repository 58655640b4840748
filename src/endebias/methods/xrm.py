"""Cross-risk minimisation (Pezeshki et al. 2024): twins' mistakes define groups for GroupDRO."""

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.training.balancing import balanced_counts, fit_group_dro
from endebias.training.losses import cross_entropy
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    first_epochs: PositiveInt = 5
    step_size: PositiveFloat = 0.01


class Twins(nn.Module):
    """Each learns from half of the rows, whose labels drift towards the other's predictions."""

    labels: Tensor

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self.first, self.second = trainer.network("first"), trainer.network("second")
        draws = trainer.each_repeat(
            lambda member, y: np.random.default_rng(trainer.seed(member, "halves")).random(len(y))
        )
        self.in_first, self.classes = trainer.tensor(draws)[..., None] < 0.5, trainer.classes
        self.register_buffer("labels", trainer.labels.clone())

    def forward(self, batch: Tensor, rows: Tensor) -> Tensor:
        first, second, in_first = self.first(batch), self.second(batch), self.in_first[:, rows]
        labels = self.labels[:, rows]
        confidence, guess = second.where(in_first, first).detach().softmax(-1).max(-1)
        chance = (confidence - 1 / self.classes) * self.classes / (self.classes - 1)
        self.labels[:, rows] = guess.where(torch.rand_like(chance) < chance, labels)
        return cross_entropy(first.where(in_first, second), labels)


def fit(trainer: Trainer) -> Record:
    twins, counts = Twins(trainer), balanced_counts(trainer.labels)
    trainer.train("twins", twins, twins, counts=counts, epochs=trainer.settings.first_epochs)
    first, second = (trainer.predict(n, TRAIN).argmax(-1) for n in (twins.first, twins.second))
    mistaken = (first != trainer.labels) | (second != trainer.labels)
    return fit_group_dro(trainer, 2 * trainer.labels + mistaken)
