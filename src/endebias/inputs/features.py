"""Frozen backbone features of image files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from endebias.core.files import digest
from endebias.inputs.cache import cached
from endebias.inputs.images import CENTRE_CROP, Crop, pixel_batches

CODE = [Path(__file__).with_name(f"{name}.py") for name in ("backbones", "features", "images")]


def image_features(
    paths: Sequence[Path], backbone: str, crop: Crop = CENTRE_CROP, device: str = "auto"
) -> np.ndarray:
    def compute(rows: list[int]) -> Iterator[np.ndarray]:
        return _compute([paths[row] for row in rows], backbone, crop, device)

    return cached(f"{backbone} {crop} {digest(CODE)}", [digest([path]) for path in paths], compute)


def _compute(paths: list[Path], backbone: str, crop: Crop, name: str) -> Iterator[np.ndarray]:
    import torch

    from endebias.inputs.backbones import Backbone
    from endebias.training.devices import choose_device, seeded

    device = choose_device(name)
    with seeded(0, torch.device("cpu")):  # Untrained weights must repeat too.
        network = Backbone(backbone).to(device).eval()
    for pixels in pixel_batches(paths, crop, size=8 if device.type == "cpu" else 128):
        with torch.inference_mode():
            features = network(torch.from_numpy(pixels).to(device))
        yield features.cpu().numpy()
