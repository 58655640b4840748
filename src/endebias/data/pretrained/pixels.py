"""Decode images as people save them into uint8 RGB arrays."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageOps

from endebias.core.errors import EndebiasError

SIDE = 224
MOST_ELONGATED = 50  # A thinner strip would fill the memory once its short side is enlarged.

Frame = Callable[[Image.Image], Image.Image]


@dataclass(frozen=True)
class Crop:
    """Resize to a square of `resize` if given, cut out the central `centre`, scale to `side`.

    With `by_backbone`, the backbone's own preprocessing takes the place of the first two steps.
    """

    resize: int | None = 256
    centre: int = SIDE
    side: int = SIDE
    white: float | None = None  # the value of white in images of more than 8 bits
    by_backbone: bool = False

    @classmethod
    def central(cls, side: int, white: float | None = None, by_backbone: bool = False) -> Self:
        return cls(round(side * 256 / SIDE), side, side, white, by_backbone)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as file:
            yield file
    except FileNotFoundError as error:
        raise EndebiasError(f"The image {path} is missing.") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise EndebiasError(f"The image {path} is corrupt or unreadable: {error}") from error


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def brightest(paths: Sequence[Path]) -> float | None:
    """The largest value among images of more than 8 bits, whose formats do not say what is white.

    One value for all keeps the contrast between images.
    """
    peaks = []
    for path in paths:
        with _opened(path) as image:
            peaks += [float(np.nanmax(np.asarray(image)))] if _is_deep(image) else []
    return max(peaks, default=0.0) or None


def open_image(path: Path, white: float | None = None) -> Image.Image:
    """The image upright and in RGB, with transparency shown on white."""
    with _opened(path) as file:
        image = ImageOps.exif_transpose(file)
        if _is_deep(image):  # Converting it directly would clip it.
            white = white or (255 if image.mode == "F" else 2**16 - 1)
            levels = np.nan_to_num(np.asarray(image, float) * 255 / white)
            image = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
        if image.has_transparency_data:
            background = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(background, image.convert("RGBA"))
        return image.convert("RGB")


def read_pixels(path: Path, crop: Crop, frame: Frame | None = None) -> np.ndarray:
    """One image as (side, side, 3) uint8. `frame` is the backbone's resizing and cropping."""
    image = open_image(path, crop.white)
    if crop.by_backbone:
        assert frame is not None
        longest = MOST_ELONGATED * min(image.size)
        # Some processors take a side of up to 4 pixels for the channels.
        width, height = (max(min(side, longest), 5) for side in image.size)
        image = frame(image.resize((width, height)))
    else:
        if crop.resize:
            image = image.resize((crop.resize, crop.resize), Image.Resampling.BILINEAR)
        left, top = (round((side - crop.centre) / 2) for side in image.size)
        image = image.crop((left, top, left + crop.centre, top + crop.centre))
    return np.asarray(image.resize((crop.side, crop.side), Image.Resampling.BILINEAR))


def pixel_batches(
    paths: Sequence[Path], crop: Crop, size: int = 32, frame: Frame | None = None
) -> Iterator[np.ndarray]:
    """The images in order, a batch at a time, so memory does not grow with their number."""
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(paths), size):
            batch = paths[start : start + size]
            yield np.stack(list(pool.map(partial(read_pixels, crop=crop, frame=frame), batch)))
