"""Host memory while streaming as many decoded images as CelebA has, from a sparse file of zeros."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.machine import peak_megabytes
from endebias.data.pretrained.pixels import SIDE
from endebias.datasets.celeba import ROWS
from endebias.training.inputs import open_images


def main(rows: int) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "pixels.npy")
        np.lib.format.open_memmap(path, "w+", np.uint8, (ROWS, SIDE, SIDE, 3))
        order = np.random.default_rng(0).permutation(ROWS)[:rows]
        batches = open_images(path, torch.device("cpu")).batches(order, 64)
        before, count = peak_megabytes(), sum(map(len, batches))
        print(
            f"Peak memory: {before:.0f} MB before, {peak_megabytes():.0f} MB after {count} images"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROWS)
