"""The task of a prepared data set, with the network that it names."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from endebias.core.data import Observed
from endebias.datasets._about import About
from endebias.study.runs.affinity import DeepDTA, PairMLP
from endebias.training.checkpoints import Checkpoints
from endebias.training.devices import seeded
from endebias.training.inputs import Inputs, Pairs, open_images
from endebias.training.networks import Headed, Network
from endebias.training.task import Task, feature_task


def prepared_task(
    folder: Path,
    observed: Observed,
    seed: int,
    device: torch.device,
    checkpoints: Checkpoints | None = None,
    identifies: bool = False,
) -> Task:
    about = About.read(folder)
    features = None
    inputs: Inputs
    if about.network == "mlp" or (about.identifier_only and not identifies):
        features = np.load(folder / "features.npy")
        return feature_task(
            features, observed, about.classes, about.hidden, seed, device, checkpoints
        )
    if about.network == "backbone":
        features = np.load(folder / "features.npy", mmap_mode="r")
        inputs = open_images(
            folder / f"{'activations' if about.first_block else 'pixels'}.npy", device
        )
    else:
        tables = [torch.from_numpy(np.load(folder / f"{s}.npy")) for s in ("drugs", "proteins")]
        inputs = Pairs(np.load(folder / "pairs.npy"), [table.to(device) for table in tables])

    def build(seeds: Sequence[int]) -> Network:
        with seeded(seeds[0], torch.device("cpu")):
            return Headed(*_body(about, inputs), about.classes or 1)

    return Task(inputs, observed, about.classes, build, False, seed, features, checkpoints)


def _body(about: About, inputs: Inputs) -> tuple[torch.nn.Module, int]:
    if isinstance(inputs, Pairs) and about.network == "deepdta":
        return DeepDTA(about.kernels, [int(t.max()) + 1 for t in inputs.tables]), DeepDTA.width
    if isinstance(inputs, Pairs):
        return PairMLP([table.shape[1] for table in inputs.tables], about.hidden), about.hidden[-1]

    from endebias.data.pretrained.backbones import Backbone

    backbone = Backbone(str(about.backbone))
    if about.first_block:
        return backbone.split(about.first_block)[1], backbone.width
    return backbone, backbone.width
