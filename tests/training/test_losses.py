import numpy as np
import pytest
import torch
from scipy import special, stats

from endebias.end.steps import Identifier, identifier_loss
from endebias.training import losses

RNG = np.random.default_rng(0)
LOGITS, LABELS = 3 * RNG.normal(size=(2, 50, 4)), RNG.integers(4, size=(2, 50))
P, ONE_HOT = special.softmax(LOGITS, axis=-1), np.eye(4)[LABELS]
OWN, SOFT = (P * ONE_HOT).sum(-1), RNG.dirichlet(np.ones(4), (2, 50))
MAE = np.abs(P - ONE_HOT).sum(-1)


@pytest.mark.parametrize(
    ("loss", "formula"),
    [
        (losses.cross_entropy, -np.log(OWN)),
        (losses.mean_absolute_error, MAE),
        (lambda z, y: losses.generalised_cross_entropy(z, y, 0.7), (1 - OWN**0.7) / 0.7),
        (
            lambda z, y: losses.soft_cross_entropy(z, torch.tensor(SOFT)),
            -(SOFT * np.log(P)).sum(-1),
        ),
        (losses.squared_error, (LOGITS[..., 0] - LABELS) ** 2),
        (lambda z, y: identifier_loss(z, y.double(), Identifier()), abs(LOGITS[..., 0] - LABELS)),
        (
            lambda z, y: identifier_loss(z, y, Identifier(regulariser=0.4)),
            MAE - 0.4 * stats.entropy(P, axis=-1),
        ),
        (
            lambda z, y: identifier_loss(z, y, Identifier(loss="cross_entropy", regulariser=0)),
            -np.log(OWN),
        ),
    ],
)
def test_each_loss_is_its_formula(loss, formula):
    np.testing.assert_allclose(
        loss(torch.tensor(LOGITS), torch.tensor(LABELS)), formula, atol=1e-12
    )
