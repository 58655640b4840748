"""Decode images as people save them into uint8 RGB arrays."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from endebias.core.errors import EndebiasError

SIDE = 224


@dataclass(frozen=True)
class Crop:
    """Resize to a square of `resize` if given, cut out the central `centre`, scale to 224."""

    resize: int | None = 256
    centre: int = SIDE


CENTRE_CROP = Crop()


def open_image(path: Path) -> Image.Image:
    """The image upright and in RGB, with transparency shown on white."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I"):  # Converting 16-bit grey directly would clip it.
                image = Image.fromarray((np.asarray(image) // 257).astype(np.uint8))
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("RGB")
    except FileNotFoundError as error:
        raise EndebiasError(f"The image {path} is missing.") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise EndebiasError(f"The image {path} is corrupt or unreadable: {error}") from error


def read_pixels(path: Path, crop: Crop) -> np.ndarray:
    """One image as (224, 224, 3) uint8."""
    image = open_image(path)
    if crop.resize:
        image = image.resize((crop.resize, crop.resize), Image.Resampling.BILINEAR)
    left, top = (round((side - crop.centre) / 2) for side in image.size)
    image = image.crop((left, top, left + crop.centre, top + crop.centre))
    return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def pixel_batches(paths: Sequence[Path], crop: Crop, size: int = 32) -> Iterator[np.ndarray]:
    """The images in order, a batch at a time, so memory does not grow with their number."""
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(paths), size):
            batch = paths[start : start + size]
            yield np.stack(list(pool.map(partial(read_pixels, crop=crop), batch)))
