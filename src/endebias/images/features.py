"""Frozen backbone features of image files, computed once."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from endebias.core.files import atomic, digest
from endebias.images.reading import Crop, pixel_batches

CODE = sorted(Path(__file__).parent.glob("*.py"))


def image_features(
    paths: Sequence[Path], backbone: str, crop: Crop, cache: Path, device: str = "cpu"
) -> np.ndarray:
    """A float16 row for each image, kept in `cache` under a hash of images, backbone and code."""
    key = hashlib.sha256(f"{backbone} {crop} {digest([*CODE, *paths])}".encode()).hexdigest()
    stored = cache / f"{key}.npy"
    if not stored.exists():
        features = _compute(paths, backbone, crop, device)
        with atomic(stored) as draft:
            np.save(draft, features)
    return np.load(stored)


def _compute(paths: Sequence[Path], backbone: str, crop: Crop, device: str) -> np.ndarray:
    import torch

    from endebias.images.backbones import Backbone

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)  # Untrained weights must repeat too.
        network = Backbone(backbone).to(device).eval()
    batches = []
    with torch.inference_mode(), tqdm(total=len(paths), desc=backbone, disable=None) as progress:
        for pixels in pixel_batches(paths, crop, size=8 if device == "cpu" else 128):
            batches.append(network(torch.from_numpy(pixels).to(device)).half().cpu().numpy())
            progress.update(len(pixels))
    return np.concatenate(batches)
