"""Independent random streams from one seed."""

from zlib import crc32

import numpy as np


def derive(seed: int, *purpose: int | str) -> int:
    """A seed of its own for each purpose, such as `derive(seed, "noise", repeat)`."""
    words = [crc32(str(part).encode()) for part in purpose]
    return int(np.random.SeedSequence([seed, *words]).generate_state(1)[0])
