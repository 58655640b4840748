import numpy as np
import pytest
import torch

from endebias.study.toys.bernoulli import Bernoulli, top_rows
from endebias.study.toys.plane import WideMLP, draw_points


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_the_closed_form_is_least_squares_on_a_large_sample(noise):
    rng = np.random.default_rng(0)
    model = Bernoulli.random(6, 0.15, rng)
    inputs, observed, _ = model.sample(400_000, noise, rng)
    fitted = np.linalg.lstsq(np.column_stack([np.ones(len(inputs)), inputs]), observed)[0]
    np.testing.assert_allclose(np.append(*model.least_squares(noise)), fitted, atol=0.006)


def test_entropy_finds_cue_free_rows_and_loss_finds_flips():
    rng = np.random.default_rng(0)
    entropy, loss = top_rows(Bernoulli.random(100, 0.1, rng), 0.2, 20_000, 0.05, rng)
    assert entropy["flipped"] == pytest.approx(0.2, abs=0.04)
    assert entropy["cue_rank"] < 0.1
    assert loss["flipped"] > 0.95


def test_the_wide_network_is_a_plain_relu_network():
    network, points = WideMLP(64, 0), torch.linspace(-3, 3, 20).reshape(10, 2)
    hidden = (points @ network.first[:2] + network.first[2]).relu()
    results = []
    for logits in (network(points)[0], hidden @ network.second.T + network.bias):
        results.append([logits, *torch.autograd.grad(logits.sin().sum(), network.parameters())])
    torch.testing.assert_close(*results)


def test_the_first_feature_is_invariant_and_the_second_misleads_on_the_minority():
    points = draw_points(5, 0.0, np.random.default_rng(0))
    assert ((points.inputs[:, 0] > 0) == points.true).all()
    assert (((points.inputs[:, 1] > 0) != points.true) == points.minority).all()
