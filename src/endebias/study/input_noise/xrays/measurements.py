"""Steps 1 and 2 of Appendix D: an image as observed, and its simulated precise measurement."""

import numpy as np
from PIL import Image

from endebias.input_noise.noise import Berkson

# The paper's error, N((0.8, 0.7, 0.6), I), is read in units of ImageNet's channel deviations.
UNIT = 255 * np.array([0.229, 0.224, 0.225])
ERROR = Berkson(mean=UNIT * [0.8, 0.7, 0.6], variance=UNIT**2)
MOST_DEGREES, MOST_SHIFT, MOST_ZOOM = 15, 0.05, 0.05


def observe(pixels: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    """One image as RGB (side, side, 3), randomly rotated, moved and scaled."""
    smooth = Image.Resampling.BILINEAR
    image = Image.fromarray(pixels).convert("RGB").resize((side, side), smooth)
    image = image.rotate(rng.uniform(-MOST_DEGREES, MOST_DEGREES), smooth)
    centre = side * (0.5 + rng.uniform(-MOST_SHIFT, MOST_SHIFT, 2))
    reach = side / 2 / (1 + rng.uniform(-MOST_ZOOM, MOST_ZOOM))
    box = (*(centre - reach), *(centre + reach))
    return np.asarray(image.transform(image.size, Image.Transform.EXTENT, box, smooth))


def measure(
    images: np.ndarray, side: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The precise and the noisy version of each image, in grey levels, neither of them clipped."""
    precise, noisy = ERROR.pair(np.stack([observe(image, side, rng) for image in images]), rng)
    return precise.astype(np.float32), noisy.astype(np.float32)
