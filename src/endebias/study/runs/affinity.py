"""Bodies for drug and protein pairs. Each encodes a batch's distinct sequences once."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

Sides = list[tuple[Tensor, Tensor]]
TOKENS = 128  # ASCII, with 0 for padding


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
    """DeepDTA's three convolutions and maximum over positions."""

    def __init__(self, kernel: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(TOKENS, 128)
        # 2-D and channels-last, which is the embedding's own layout and the fast one.
        self.convolutions = nn.Sequential()
        for narrow, wide in pairwise((128, 32, 64, 96)):
            self.convolutions.extend([nn.Conv2d(narrow, wide, (1, kernel)), nn.ReLU(inplace=True)])
        self.convolutions.to(memory_format=torch.channels_last)

    def forward(self, tokens: Tensor) -> Tensor:
        maps = self.convolutions(self.embedding(tokens)[:, None].permute(0, 3, 1, 2))
        return nn.functional.max_pool2d(maps, maps.shape[2:]).flatten(1)


class DeepDTA(nn.Module):
    """Öztürk et al. 2018, without its last layer."""

    width = 512

    def __init__(self, kernels: Sequence[int]) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(SequenceEncoder(kernel) for kernel in kernels)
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
