"""Label spreading (Stromberg et al. 2024): relabel by neighbours, then upweight a head's errors."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    neighbours: PositiveInt = 11
    first_epochs: PositiveInt = 1
    copies: NonNegativeFloat = 10


def fit(trainer: Trainer) -> Record:
    features, labels = normalize(*trainer.learnt_features(TRAIN)), trainer.labels.cpu().numpy()
    most = min(max(member.settings.neighbours for member in trainer.members), len(features))
    nearest = NearestNeighbors().fit(features).kneighbors(features, most, return_distance=False)
    votes = np.eye(trainer.classes)
    spread = [
        votes[own[nearest[:, : member.settings.neighbours]]].sum(1).argmax(-1)
        for member, own in zip(trainer.members, labels, strict=True)
    ]
    trainer.labels = trainer.tensor(spread)

    first = trainer.network("first")
    trainer.train("first", first, trainer.plain_loss(first), epochs=trainer.settings.first_epochs)
    return trainer.oversample(trainer.predict(first, TRAIN).argmax(-1) != trainer.labels)
