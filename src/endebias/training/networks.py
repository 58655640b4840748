"""Networks. All give (members, rows, outputs), where a member is one repeat of one trial."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """`embed` gives what the last layer reads, as (members, rows, width).

    That layer is float32: bfloat16 has under three digits, too few for an affinity such as 11.75.
    """

    def embed(self, batch: Any) -> Tensor:
        raise NotImplementedError

    def output_bias(self) -> Tensor:
        raise NotImplementedError

    def freeze_body(self) -> None:
        """From now on, train only the last layer."""
        raise NotImplementedError


class StackedMLP(Network):
    """Independent MLPs, or linear heads, on the same rows. Parameters lead with the member."""

    def __init__(self, widths: Sequence[int], seeds: Sequence[int]) -> None:
        super().__init__()
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        self.weights = nn.ParameterList(
            torch.stack([2 * torch.rand(wide, narrow, generator=g) - 1 for g in generators])
            / narrow**0.5
            for narrow, wide in pairwise(widths)
        )
        self.biases = nn.ParameterList(torch.zeros(len(seeds), 1, wide) for wide in widths[1:])

    def _layer(self, depth: int, values: Tensor) -> Tensor:
        weight, bias = self.weights[depth], self.biases[depth]
        if depth:
            return torch.baddbmm(bias, values, weight.mT)
        # Members share their rows, so one matrix product serves them all.
        return (values @ weight.flatten(0, 1).T).unflatten(1, weight.shape[:2]).movedim(1, 0) + bias

    def _hidden(self, values: Tensor) -> Tensor:
        for depth in range(len(self.weights) - 1):
            values = self._layer(depth, values).relu()
        return values

    def embed(self, batch: Tensor) -> Tensor:
        return self._hidden(batch).float().expand(len(self.weights[0]), -1, -1)

    def output_bias(self) -> Tensor:
        return self.biases[-1]

    def freeze_body(self) -> None:
        for parameter in [*self.weights][:-1] + [*self.biases][:-1]:
            parameter.requires_grad_(False)

    def forward(self, batch: Tensor) -> Tensor:
        hidden = self._hidden(batch).float()
        with torch.autocast(hidden.device.type, enabled=False):
            return self._layer(len(self.weights) - 1, hidden)


class Headed(Network):
    """One member: a body that gives `width` features, and a linear head."""

    def __init__(self, body: nn.Module, width: int, outputs: int) -> None:
        super().__init__()
        self.body, self.head = body, nn.Linear(width, outputs)

    def embed(self, batch: Any) -> Tensor:
        return self.body(batch)[None].float()

    def output_bias(self) -> Tensor:
        return self.head.bias

    def freeze_body(self) -> None:
        self.body.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # A frozen body's batch norms must not drift either.
        self.body.train(mode and any(p.requires_grad for p in self.body.parameters()))
        return self

    def forward(self, batch: Any) -> Tensor:
        features = self.embed(batch)
        with torch.autocast(features.device.type, enabled=False):
            return self.head(features)
