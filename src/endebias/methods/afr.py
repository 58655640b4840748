"""Automatic feature reweighting (Qiu et al. 2023).

ERM learns from 80% of the rows. Its last layer goes on with the rest, weighted by how wrong it is.
"""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.training.balancing import balanced_counts
from endebias.training.losses import cross_entropy
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    first_epochs: PositiveInt = 5
    gamma: NonNegativeFloat = 10


def fit(trainer: Trainer) -> Record:
    def last_fifth(seed: int, size: int) -> np.ndarray:
        return np.random.default_rng(seed).permutation(size) >= 0.8 * size

    held_out = trainer.tensor(
        trainer.each_repeat(lambda member, y: last_fifth(trainer.seed(member, "split"), len(y)))
    )
    network, epochs = trainer.network(), trainer.settings.first_epochs
    loss = trainer.plain_loss(network)
    trainer.train("first", network, loss, counts=(~held_out).float(), epochs=epochs)

    p_label = (-cross_entropy(trainer.predict(network, TRAIN), trainer.labels)).exp()
    weights = (-trainer.setting("gamma") * p_label).exp() * balanced_counts(trainer.labels)
    weights *= held_out
    network.freeze_body()
    return trainer.fit(network, counts=weights / weights.mean(-1, keepdim=True))
