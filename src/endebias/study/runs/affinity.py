"""Bodies for drug and protein pairs. Each encodes a batch's distinct sequences once."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Sides = list[tuple[Tensor, Tensor]]


class PairMLP(nn.Module):
    """An MLP over the two sides' joined features, with its first layer split by side."""

    def __init__(self, sides: Sequence[int], hidden: Sequence[int]) -> None:
        super().__init__()
        self.first = nn.ModuleList(nn.Linear(width, hidden[0]) for width in sides)
        self.rest = nn.Sequential(nn.ReLU())
        for narrow, wide in pairwise(hidden):
            self.rest.extend([nn.Linear(narrow, wide), nn.ReLU()])

    def forward(self, sides: Sides) -> Tensor:
        drug, protein = _encode(self.first, sides)
        return self.rest(drug + protein)


class SequenceEncoder(nn.Module):
    """DeepDTA's embedding, three convolutions and maximum over positions, in fewer operations."""

    def __init__(self, kernel: int, symbols: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, 128)
        # 2-D and channels-last, which is the fast layout.
        self.first, self.second, self.third = (
            nn.Conv2d(narrow, wide, (1, kernel)) for narrow, wide in pairwise((128, 32, 64, 96))
        )
        self.to(memory_format=torch.channels_last)

    def forward(self, tokens: Tensor) -> Tensor:
        table = self.embedding.weight
        # The embedding folds into the first kernel, which then reads a few symbols, not 128 values.
        folded = torch.einsum("oehk,se->oshk", self.first.weight, table)
        symbols = F.embedding(tokens, torch.eye(len(table), device=table.device))
        maps = F.conv2d(symbols[:, None].permute(0, 3, 1, 2), folded, self.first.bias).relu_()
        return self._peaks(self.second(maps).relu_()).relu()

    def _peaks(self, maps: Tensor) -> Tensor:
        """Only the window under each maximum has a gradient, so only it is differentiated."""
        with torch.no_grad():
            dense = self.third(maps)
            start = F.max_pool2d(dense, dense.shape[2:], return_indices=True)[1][..., 0]
        count, width, _, length = maps.shape
        weight = self.third.weight[:, :, 0].mT
        arange = partial(torch.arange, device=maps.device)
        at = length * arange(count)[:, None, None] + start + arange(weight.shape[1])
        windows = maps.permute(0, 2, 3, 1).reshape(-1, width).index_select(0, at.flatten())
        assert self.third.bias is not None
        return (windows.view(count, *weight.shape) * weight).sum((2, 3)) + self.third.bias


class DeepDTA(nn.Module):
    """Öztürk et al. 2018, without its last layer."""

    width = 512

    def __init__(self, kernels: Sequence[int], symbols: Sequence[int]) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(map(SequenceEncoder, kernels, symbols))
        self.dense = nn.Sequential()
        for narrow in (192, 1024):
            self.dense.extend([nn.Linear(narrow, 1024), nn.ReLU(), nn.Dropout(0.1)])
        self.dense.extend([nn.Linear(1024, self.width), nn.ReLU()])

    def forward(self, sides: Sides) -> Tensor:
        return self.dense(torch.cat(_encode(self.encoders, sides), dim=1))


def _encode(encoders: nn.ModuleList, sides: Sides) -> list[Tensor]:
    return [
        encoder(distinct).index_select(0, position)
        for encoder, (distinct, position) in zip(encoders, sides, strict=True)
    ]
