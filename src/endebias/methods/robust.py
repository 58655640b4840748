"""`RobustClassifier` on frozen features, or a network trained on its soft labels and weights."""

import numpy as np
from torch import Tensor

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.settings import Trial
from endebias.robust.classifier import RobustClassifier
from endebias.training.losses import soft_cross_entropy
from endebias.training.recorder import Record, linear_record
from endebias.training.trainer import Member, Trainer


class Settings(Trial):
    hand_over: bool = False  # to the profile's network


def fit(trainer: Trainer) -> Record:
    return fit_with(trainer, None)


def fit_with(trainer: Trainer, attribute: np.ndarray | None) -> Record:
    features = trainer.features(TRAIN)

    def classifier(member: Member, labels: np.ndarray) -> RobustClassifier:
        model = RobustClassifier(random_state=trainer.seed(member, "robust"))
        return model.fit(features, labels, sensitive_features=attribute)

    models = trainer.each_repeat(classifier)
    if trainer.settings.hand_over:
        return _hand_over(trainer, models)
    validation, test = trainer.features(VALIDATION), trainer.features(TEST)
    return linear_record(
        np.array([np.log(model.predict_proba(validation)) for model in models]),
        np.array([np.log(model.predict_proba(test)) for model in models]),
        [{"weight": model.coef_, "bias": model.intercept_} for model in models],
    )


def balanced_mass(posterior: np.ndarray, cue: np.ndarray) -> np.ndarray:
    """Each row's weight on each class, such that all cells of class and cue weigh about the same.

    One weight a row would not do: most of it would go to the row's likelier, common class.
    """
    cells = np.eye(cue.max() + 1)[cue].T @ posterior
    return posterior / (cells[cue] + 1)


def _hand_over(trainer: Trainer, models: list[RobustClassifier]) -> Record:
    network = trainer.network()
    mass = trainer.tensor([balanced_mass(model.posterior_, model.cue_) for model in models])
    counts = mass.sum(-1)
    labels = mass / counts[..., None]

    def loss(batch: Tensor, rows: Tensor) -> Tensor:
        return soft_cross_entropy(network(batch), labels[:, rows])

    return trainer.fit(network, loss, counts=counts / counts.mean(-1, keepdim=True))
