from copy import deepcopy

import pytest
import torch
from torch import nn

from endebias.study.runs.winograd import SmallMapConv, speed_up


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6), (4, 5)])
def test_outputs_and_gradients_are_torchs(size):
    torch.manual_seed(0)
    plain = nn.Conv2d(6, 4, 3, padding=1, bias=False)
    fast, maps = speed_up(deepcopy(plain)), torch.randn(3, 6, *size, requires_grad=True)
    assert type(fast) is SmallMapConv
    with torch.inference_mode():
        torch.testing.assert_close(fast(maps), plain(maps), atol=1e-4, rtol=0)
    weights = torch.randn(3, 4, *size)
    found, expected = (
        torch.autograd.grad(c(maps), [maps, c.weight], weights) for c in (fast, plain)
    )
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    "other",
    [{"stride": 2}, {"bias": True}, {"groups": 2}, {"padding": 0}, {"padding_mode": "reflect"}],
)
def test_other_convolutions_are_left_alone(other):
    layer = nn.Conv2d(4, 4, 3, **{"padding": 1, "bias": False} | other)
    assert type(speed_up(layer)) is nn.Conv2d
