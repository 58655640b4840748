import pytest
import torch

from endebias.core.settings import Trial
from endebias.training.devices import seeded
from endebias.training.optimisers import SGLD, Fused, Stacked


@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_each_stacked_member_moves_as_under_torchs_optimiser(optimiser, device):
    trials = [Trial(optimiser=optimiser, lr=a, weight_decay=b) for a, b in [(0.1, 0), (0.02, 0.5)]]
    start = torch.linspace(-1, 2, 12, device=device).reshape(2, 2, 3)
    together = start.clone().requires_grad_()
    apart = [member.clone().requires_grad_() for member in start]
    pairs = [(together, Stacked([together], trials))]
    pairs += [(w, Fused([w], trial)) for w, trial in zip(apart, trials, strict=True)]
    for step in range(20):
        for weights, stepper in pairs:
            weights.cos().sum().backward()
            stepper.step(1 - step / 20)
    torch.testing.assert_close(together, torch.stack(apart), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("momentum", "temperature"), [(0.0, 1.0), (0.9, 1.0), (0.9, 0.25)])
def test_sgld_samples_a_known_posterior(momentum, temperature, device):
    """The mean of N unit Gaussians has the posterior N(their mean, 1 / N)."""
    rows, mean = 50, 3.0
    chains = torch.zeros(20_000, device=device, requires_grad=True)
    sampler = SGLD(Fused([chains], Trial(lr=0.02, momentum=momentum)), rows, temperature)
    with seeded(0, device):
        for _ in range(500):
            ((chains - mean) ** 2 / 2).sum().backward()
            sampler.step()
    assert chains.mean().item() == pytest.approx(mean, abs=0.005)
    assert chains.var().item() == pytest.approx(temperature / rows, rel=0.04)
