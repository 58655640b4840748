"""END's identifier."""

import numpy as np
import torch
from sklearn.linear_model import QuantileRegressor

from endebias.core.data import TRAIN, Observed
from endebias.end import steps
from endebias.training.task import feature_task
from endebias.training.trainer import Member, Trainer


def test_the_burn_in_brings_the_chain_to_the_least_absolute_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    y = X @ [2.0, -1.0, 0.5] + rng.laplace(0, 0.3, len(X))
    observed = Observed(y[None], np.full((1, len(X)), TRAIN))
    task = feature_task(X, observed, 0, [], 0, torch.device("cpu"))
    best = QuantileRegressor(alpha=0).fit(X, y).predict(X)

    def distance(burn_in_epochs):
        # The chain itself is too slow to go anywhere.
        settings = steps.Identifier(
            epochs=1, lr=1e-6, batch_size=100, burn_in_epochs=burn_in_epochs, burn_in_lr=0.02
        )
        snapshots, _ = steps.identify(Trainer(task, [Member(0, 0, settings)]))
        return np.abs(snapshots[0, 0, :, 0] - best).mean()

    assert distance(0) > 1
    assert distance(100) < 0.05
