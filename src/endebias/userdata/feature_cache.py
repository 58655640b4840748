"""Backbone features, kept image by image: moving, adding or deleting some redoes no others."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from platformdirs import user_cache_path
from tqdm import tqdm

from endebias.core.files import atomic, digest
from endebias.images.features import CODE, image_features
from endebias.images.reading import Crop, open_image


def cached_features(paths: Sequence[Path], backbone: str) -> np.ndarray:
    recipe = hashlib.sha256(f"{backbone} {digest(CODE)}".encode()).hexdigest()
    folder = user_cache_path("endebias") / "features" / recipe[:16]
    stored = [folder / f"{digest([path])}.npy" for path in paths]
    if new := {file: path for file, path in zip(stored, paths, strict=True) if not file.exists()}:
        for file, features in zip(new, _compute(list(new.values()), backbone), strict=True):
            with atomic(file) as draft:
                np.save(draft, features)
    return np.array([np.load(file) for file in stored], np.float32)


def _compute(paths: list[Path], backbone: str) -> np.ndarray:
    # Decoding is far quicker than the backbone, so a corrupt image is found before the wait.
    for path in tqdm(paths, desc="checking images", leave=False, disable=None):
        open_image(path)

    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    with TemporaryDirectory() as scratch:
        return image_features(paths, backbone, Crop(), Path(scratch), device)
