"""Frozen backbone features of image files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from endebias.core.errors import EndebiasError
from endebias.core.files import digest
from endebias.data.pretrained.backbones import Backbone
from endebias.data.pretrained.cache import cached, fingerprint
from endebias.data.pretrained.pixels import Crop, pixel_batches
from endebias.training.devices import autocast, choose_device, has_bfloat16, seeded


class ImageEncoder:
    """Without a `crop`, images get the backbone's own size and preprocessing."""

    def __init__(
        self, name: str, crop: Crop | None = None, device: str = "auto", format1: bool = False
    ) -> None:
        self.device = choose_device(device)
        with seeded(0, torch.device("cpu")):  # Untrained weights must repeat too.
            self.backbone = Backbone(name, any_pooler=format1).eval()
            self.crop = crop or Crop.central(self.backbone.side, by_backbone=True)
            self.fingerprint = fingerprint(self.backbone.probe(self.crop.side).numpy())
        self.revision = self.backbone.revision
        self.precision = "bfloat16" if has_bfloat16(self.device) and not format1 else "float32"

    def __call__(self, paths: Sequence[Path]) -> np.ndarray:
        network = (self.backbone.name, self.revision, self.fingerprint, self.precision)
        keys = [digest([path]) for path in paths]
        recipe = f"{network} {self.crop} {self.backbone.preprocessing!r}"
        return cached(recipe, keys, lambda rows: self.batches([paths[row] for row in rows]))

    def activations(
        self, paths: Sequence[Path], first_block: str
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of what `first_block` reads, each with the features that it leads to."""
        backbone = self.backbone.to(self.device)
        trunk, rest = backbone.split(first_block)

        @torch.inference_mode()
        def in_two_parts(pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            read = trunk(backbone.normalised(pixels)).movedim(1, -1).half()
            return read, rest(read)

        first = next(self._pixels(paths[:1]))
        try:
            whole = backbone(first).detach()
            torch.testing.assert_close(in_two_parts(first)[1], whole, rtol=0.02, atol=0.02)
        except Exception as error:  # Blocks given the wrong input fail in any way.
            raise EndebiasError(
                f"{backbone.name} is not a plain chain of blocks, as a ResNet is, so it cannot "
                "be cut. Leave first_block out, and all of it trains."
            ) from error
        for read, features in map(in_two_parts, self._pixels(paths)):
            yield read.cpu().numpy(), features.cpu().numpy()

    def _pixels(self, paths: Sequence[Path]) -> Iterator[torch.Tensor]:
        size = 8 if self.device.type == "cpu" else 128
        for pixels in pixel_batches(paths, self.crop, size, self.backbone.frame):
            yield torch.from_numpy(pixels).to(self.device)

    def batches(self, paths: Sequence[Path]) -> Iterator[np.ndarray]:
        network = self.backbone.to(self.device)
        for pixels in self._pixels(paths):
            with torch.inference_mode(), autocast(self.device, self.precision):
                features = network(pixels)
            yield features.float().cpu().numpy()
