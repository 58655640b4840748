"""ERM with equal mass on every group (Idrissi et al. 2022)."""

import numpy as np

from endebias.core.settings import Trial
from endebias.training.balancing import balanced_counts, observed_groups
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer

Settings = Trial


def fit(trainer: Trainer, training_attribute: np.ndarray) -> Record:
    return trainer.fit(counts=balanced_counts(observed_groups(trainer, training_attribute)))
