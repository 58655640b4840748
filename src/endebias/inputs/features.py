"""Frozen backbone features of image files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from endebias.core.files import digest
from endebias.inputs.backbones import Backbone
from endebias.inputs.cache import cached, fingerprint
from endebias.inputs.images import Crop, pixel_batches
from endebias.training.devices import autocast, choose_device, has_bfloat16, seeded

CODE = [Path(__file__).with_name(f"{name}.py") for name in ("backbones", "features", "images")]


class ImageEncoder:
    """Without a `crop`, images get the size that the backbone was made for."""

    def __init__(
        self, name: str, crop: Crop | None = None, device: str = "auto", format1: bool = False
    ) -> None:
        self.device = choose_device(device)
        with seeded(0, torch.device("cpu")):  # Untrained weights must repeat too.
            self.backbone = Backbone(name, any_pooler=format1).eval()
            self.crop = crop or Crop.central(self.backbone.side)
            self.fingerprint = fingerprint(self.backbone.probe(self.crop.side).numpy())
        self.revision = self.backbone.revision
        self.precision = "bfloat16" if has_bfloat16(self.device) and not format1 else "float32"

    def __call__(self, paths: Sequence[Path]) -> np.ndarray:
        network = (self.backbone.name, self.revision, self.fingerprint, self.precision)
        keys = [digest([path]) for path in paths]
        recipe = f"{network} {self.crop} {digest(CODE)}"
        return cached(recipe, keys, lambda rows: self.batches([paths[row] for row in rows]))

    def batches(self, paths: Sequence[Path]) -> Iterator[np.ndarray]:
        network = self.backbone.to(self.device)
        for pixels in pixel_batches(paths, self.crop, 8 if self.device.type == "cpu" else 128):
            with torch.inference_mode(), autocast(self.device, self.precision):
                features = network(torch.from_numpy(pixels).to(self.device))
            yield features.float().cpu().numpy()
