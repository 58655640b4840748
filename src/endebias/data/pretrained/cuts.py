"""Cut a network in two, so that what its frozen part gives can be computed once."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from endebias.core.errors import unknown


def cut(network: nn.Module, first_block: str, name: str) -> tuple[nn.Module, nn.Module]:
    """`first_block` may also be the last convolution of a bottleneck, such as `layer4.2.conv3`."""
    blocks = dict(_blocks(network, first_block))
    found = [at for at, block in enumerate(blocks) if f"{block}.".startswith(f"{first_block}.")]
    if not found:
        raise unknown(f"block of {name}", first_block, blocks)
    chain = [*blocks.values()]
    return nn.Sequential(*chain[: found[0]]), _Rest(*chain[found[0] :])


def _blocks(module: nn.Module, first: str, prefix: str = "") -> Iterator[tuple[str, nn.Module]]:
    for name, child in module.named_children():
        if type(child) is nn.Sequential:
            yield from _blocks(child, first, f"{prefix}{name}.")
        elif first == f"{prefix}{name}.conv3" and hasattr(child, "conv3"):
            yield prefix + name, _Narrowing(child)
            yield first, _Widening(child)
        elif getattr(child, "pool_type", None) == "avg" and type(child.flatten) is nn.Flatten:
            yield prefix + name, _Mean()
        else:
            yield prefix + name, child


class _Rest(nn.Sequential):
    """Reads activations as they are cached: in half precision, with the channels last."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.float().movedim(-1, 1))


class _Mean(nn.Module):
    """Average pooling whose gradient has the channels last. In torch's own it has them first."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.movedim(1, -1).mean((1, 2))


class _Narrowing(nn.Module):
    """A bottleneck before its last convolution. Its shortcut travels along as more channels."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.shortcut = block.downsample or nn.Identity()
        self.narrow = nn.Sequential(
            block.conv1, block.bn1, block.act1, block.conv2, block.bn2, block.act2
        )

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([self.narrow(maps), self.shortcut(maps)], dim=1)


class _Widening(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        self.conv3, self.bn3, self.act3 = block.conv3, block.bn3, block.act3

    def forward(self, maps: Tensor) -> Tensor:
        narrow, shortcut = maps.split([self.conv3.in_channels, self.conv3.out_channels], dim=1)
        # A 1 × 1 convolution is a matrix product, whose gradient takes half the time on a CPU.
        wide = nn.functional.linear(narrow.movedim(1, -1), self.conv3.weight.flatten(1))
        return self.act3(self.bn3(wide.movedim(-1, 1)).add_(shortcut))
