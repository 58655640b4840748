"""`RobustClassifier` on frozen features, or a network trained on its soft labels and weights."""

import numpy as np
from torch import Tensor

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.settings import Trial
from endebias.robust.classifier import RobustClassifier
from endebias.robust.targets import Targets, training_targets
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

    def targets(member: Member, labels: np.ndarray) -> Targets:
        seed = trainer.seed(member, "robust")
        return training_targets(features, labels, sensitive_features=attribute, random_state=seed)

    if trainer.settings.hand_over:
        return _hand_over(trainer, trainer.each_repeat(targets))
    models = trainer.each_repeat(classifier)
    validation, test = trainer.features(VALIDATION), trainer.features(TEST)
    return linear_record(
        np.array([np.log(model.predict_proba(validation)) for model in models]),
        np.array([np.log(model.predict_proba(test)) for model in models]),
        [{"weight": model.coef_, "bias": model.intercept_} for model in models],
    )


def _hand_over(trainer: Trainer, targets: list[Targets]) -> Record:
    network = trainer.network()
    labels = trainer.tensor([target.labels for target in targets])

    def loss(batch: Tensor, rows: Tensor) -> Tensor:
        return soft_cross_entropy(network(batch), labels[:, rows])

    return trainer.fit(network, loss, counts=trainer.tensor([target.weights for target in targets]))
