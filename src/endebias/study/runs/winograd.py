"""3 × 3 convolutions of small maps with fewer products (Lavin and Gray 2016).

A convolution multiplies two polynomials. Multiplying their values at a few points, and then
interpolating, takes 49 products for a 5 × 5 map, where sliding the kernel takes 225.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

POINTS = (0, 1, -1, 2, -2, 0.5)  # and infinity. Further points would cost float32 its accuracy.


class SmallMapConv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        rows, channels, side, width = input.shape
        exact = input.device.type == "cpu" and not torch.is_autocast_enabled("cpu")
        if not (exact and side == width < len(POINTS)):
            return super().forward(input)
        of_map, of_kernel, interpolate = _transforms(side)
        maps = of_map @ input.permute(2, 3, 0, 1).reshape(side * side, -1)
        kernels = of_kernel @ self.weight.permute(2, 3, 0, 1).reshape(9, -1)
        products = kernels.unflatten(1, (-1, channels)) @ maps.unflatten(1, (rows, channels)).mT
        output = (interpolate @ products.flatten(1)).view(side, side, -1, rows)
        return output.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)


def speed_up(network: nn.Module) -> nn.Module:
    """In place. The weights keep their names and values."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.bias is None and layer.padding_mode == "zeros":
            shape = (layer.kernel_size, layer.stride, layer.padding, layer.dilation, layer.groups)
            if shape == ((3, 3), (1, 1), (1, 1), (1, 1), 1):
                layer.__class__ = SmallMapConv
    return network


@cache
@torch.inference_mode(False)  # Training reuses what scoring has cached.
def _transforms(side: int) -> list[Tensor]:
    def values(terms: int) -> np.ndarray:
        finite = np.vander(POINTS[: side + 1], terms, increasing=True)
        return np.vstack([finite, np.eye(terms)[-1]])

    # torch does not flip the kernel, and padding keeps the middle of the product.
    along_one_axis = values(side), values(3)[:, ::-1], np.linalg.inv(values(side + 2))[1:-1]
    return [torch.tensor(np.kron(m, m), dtype=torch.float32) for m in along_one_axis]
