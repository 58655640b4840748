"""`robust`, told each training row's attribute instead of having to find the cue."""

import numpy as np

from endebias.methods import robust
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer

Settings = robust.Settings


def fit(trainer: Trainer, training_attribute: np.ndarray) -> Record:
    return robust.fit_with(trainer, training_attribute)
