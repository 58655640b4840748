"""GroupDRO (Sagawa et al. 2020): minimise the worst group's loss."""

import numpy as np
from pydantic import PositiveFloat

from endebias.core.settings import Trial
from endebias.training.balancing import fit_group_dro, observed_groups
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


class Settings(Trial):
    step_size: PositiveFloat = 0.01


def fit(trainer: Trainer, training_attribute: np.ndarray) -> Record:
    return fit_group_dro(trainer, observed_groups(trainer, training_attribute))
