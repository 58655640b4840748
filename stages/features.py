"""Write a data set's inputs: frozen features, decoded images or encoded sequences."""

import os
from pathlib import Path

import numpy as np

from endebias.core.files import atomic_folder
from endebias.datasets._prepare import Model, prepare
from endebias.datasets._types import Images
from endebias.images.features import image_features
from stages import source
from stages.common import param, run
from stages.common.cell import Cell
from stages.common.schema import Runtime


def main(data: str) -> None:
    entry, runtime = source.entry(data), param("runtime", Runtime)
    model = Model(
        backbone=entry.backbone or str(param("profile.backbone")),
        full_networks=param("profile.full_networks", bool),
        hidden=entry.hidden,
    )

    def featurise(images: Images) -> np.ndarray:
        import torch

        from endebias.training.devices import choose_device

        torch.set_num_threads(runtime.workers or os.cpu_count() or 1)
        cache, device = Path("data/features"), str(choose_device(runtime.device))
        return image_features(images.paths, model.backbone, images.crop, cache, device)

    with atomic_folder(Cell(data).prepared) as folder:
        prepare(source.load(data), model, featurise, folder)


if __name__ == "__main__":
    run(main)
