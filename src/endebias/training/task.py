"""All that training may see: inputs, observed labels and which rows are in which split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from endebias.core.data import About, Observed
from endebias.training.affinity import DeepDTA, PairMLP
from endebias.training.checkpoints import Checkpoints
from endebias.training.devices import seeded
from endebias.training.inputs import Inputs, Pairs, Resident, open_pixels
from endebias.training.networks import Headed, Network, StackedMLP

Build = Callable[[Sequence[int]], Network]  # from a seed for each member


@dataclass(frozen=True)
class Task:
    inputs: Inputs
    observed: Observed
    classes: int  # 0 for regression
    build: Build
    stacks: bool  # whether `build` takes several members
    seed: int
    features: np.ndarray | None = None  # frozen features, for methods that need no network
    checkpoints: Checkpoints | None = None


def feature_task(
    features: np.ndarray,
    observed: Observed,
    classes: int,
    hidden: Sequence[int],
    seed: int,
    device: torch.device,
    checkpoints: Checkpoints | None = None,
) -> Task:
    """An MLP, or with no `hidden` layer a linear head, on features that are already scaled."""
    features = features.astype(np.float32)
    widths = [features.shape[1], *hidden, classes or 1]
    inputs = Resident(torch.from_numpy(features).to(device))

    def build(seeds: Sequence[int]) -> Network:
        return StackedMLP(widths, seeds)

    return Task(inputs, observed, classes, build, True, seed, features, checkpoints)


def prepared_task(
    folder: Path,
    observed: Observed,
    seed: int,
    device: torch.device,
    checkpoints: Checkpoints | None = None,
) -> Task:
    """The task of a prepared data set, with the network that it names."""
    about = About.read(folder)
    features = None
    inputs: Inputs
    if about.network == "mlp":
        features = np.load(folder / "features.npy")
        return feature_task(
            features, observed, about.classes, about.hidden, seed, device, checkpoints
        )
    if about.network == "backbone":
        features = np.load(folder / "features.npy", mmap_mode="r")
        inputs = open_pixels(folder / "pixels.npy", device)
    else:
        tables = [torch.from_numpy(np.load(folder / f"{s}.npy")) for s in ("drugs", "proteins")]
        inputs = Pairs(np.load(folder / "pairs.npy"), [table.to(device) for table in tables])

    def build(seeds: Sequence[int]) -> Network:
        with seeded(seeds[0], torch.device("cpu")):
            return Headed(*_body(about, inputs), about.classes or 1)

    return Task(inputs, observed, about.classes, build, False, seed, features, checkpoints)


def _body(about: About, inputs: Inputs) -> tuple[torch.nn.Module, int]:
    if about.network == "deepdta":
        return DeepDTA(about.kernels), DeepDTA.width
    if isinstance(inputs, Pairs):
        return PairMLP([table.shape[1] for table in inputs.tables], about.hidden), about.hidden[-1]

    from endebias.images.backbones import Backbone

    backbone = Backbone(str(about.backbone))
    return backbone, backbone.width
