"""Write a data set's inputs: frozen features, decoded images or encoded sequences."""

from joblib import cpu_count

from endebias.core.files import atomic_folder
from endebias.data.pretrained.pixels import SIDE, Crop
from endebias.datasets._prepare import Model, prepare
from stages.common import param, run, source
from stages.common.cell import Cell
from stages.common.schema import Runtime


def main(scenario: str) -> None:
    cell, runtime = Cell(scenario), param("runtime", Runtime)
    entry = cell.entry
    model = Model(
        backbone=entry.backbone or str(param("profile.backbone")),
        full_networks=param("profile.full_networks", bool) and not entry.frozen,
        hidden=entry.hidden,
        scaled=entry.scaled,
        side=entry.side or SIDE,
        first_block=entry.first_block,
        identifier_only=entry.identifier_only,
    )

    def open_encoder(crop: Crop) -> object:
        import torch

        from endebias.data.pretrained.features import ImageEncoder
        from endebias.training.devices import tune_process

        torch.set_num_threads(runtime.workers or cpu_count())
        tune_process()
        return ImageEncoder(model.backbone, crop, runtime.device)

    with atomic_folder(cell.prepared) as folder:
        prepare(source.load(cell.data), model, open_encoder, folder)


if __name__ == "__main__":
    run(main)
