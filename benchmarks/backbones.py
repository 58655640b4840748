"""Two image networks, in accuracy and in time: `python -m benchmarks.backbones DATA`.

DATA holds `waterbirds-sample` and each network's features, as docs/development.md describes.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import RidgeClassifier

from endebias.data.pretrained.features import ImageEncoder

FEATURES = {"timm/resnet50.a1_in1k": "resnet50", "facebook/dinov2-small": "dinov2"}
IMAGES = 48


def milliseconds(encoder: ImageEncoder, paths: list[Path], precision: str) -> float:
    encoder.precision = precision
    list(encoder.batches(paths[:8]))
    start = time.process_time()
    list(encoder.batches(paths))
    return 1000 * (time.process_time() - start) / len(paths)


def accuracies(folder: Path) -> list[float]:
    """Each validation group's, of a ridge classifier for which the training groups weigh alike."""
    train, validation = (np.load(folder / f"{split}.npz") for split in ("train", "val"))
    X, groups = train["X"].astype("f4"), 2 * train["y"] + train["place"]
    weights = len(groups) / 4 / np.bincount(groups)[groups]
    model = RidgeClassifier(alpha=3 * X.var(axis=0).sum()).fit(X, train["y"], weights)
    right = model.predict(validation["X"].astype("f4")) == validation["y"]
    return [right[2 * validation["y"] + validation["place"] == group].mean() for group in range(4)]


def main(data: Path) -> None:
    torch.set_num_threads(1)
    paths = sorted((data / "waterbirds-sample").rglob("*.jpg"))[:IMAGES]
    for name, short in FEATURES.items():
        encoder, worst = (
            ImageEncoder(name, device="cpu"),
            min(accuracies(data / f"waterbirds-{short}")),
        )
        times = (
            f"{milliseconds(encoder, paths, p):.0f} ms in {p}" for p in ("bfloat16", "float32")
        )
        print(f"{name}: worst group {worst:.2f}; an image takes {', '.join(times)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
