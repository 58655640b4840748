"""Write a data set's inputs: frozen features, decoded images or encoded sequences."""

import numpy as np
from joblib import cpu_count

from endebias.core.files import atomic_folder
from endebias.datasets._prepare import Model, prepare
from endebias.datasets._types import Images
from endebias.inputs.images import SIDE
from stages import source
from stages.common import param, run
from stages.common.cell import Cell
from stages.common.schema import Runtime


def main(scenario: str) -> None:
    cell, runtime = Cell(scenario), param("runtime", Runtime)
    entry = cell.entry
    model = Model(
        backbone=entry.backbone or str(param("profile.backbone")),
        full_networks=param("profile.full_networks", bool),
        hidden=entry.hidden,
        side=entry.side or SIDE,
    )

    def featurise(images: Images) -> np.ndarray:
        import torch

        from endebias.inputs.features import ImageEncoder

        torch.set_num_threads(runtime.workers or cpu_count())
        return ImageEncoder(model.backbone, images.crop, runtime.device)(images.paths)

    with atomic_folder(cell.prepared) as folder:
        prepare(source.load(cell.data), model, featurise, folder)


if __name__ == "__main__":
    run(main)
