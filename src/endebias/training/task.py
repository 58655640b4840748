"""All that training may see: inputs, observed labels and which rows are in which split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from endebias.core.data import Observed
from endebias.training.checkpoints import Checkpoints
from endebias.training.inputs import Inputs, Resident
from endebias.training.networks import Network, StackedMLP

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
    watched: bool = False  # whether a network that is not learning stops early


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
