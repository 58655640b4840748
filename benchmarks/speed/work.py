"""The workloads. Both contenders get the same weights, batches and settings from here."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from endebias.core.data import TEST, TRAIN, Observed, Truth
from endebias.core.settings import Trial
from endebias.data.pretrained.features import ImageEncoder
from endebias.datasets._prepare import Model, no_features, prepare
from endebias.datasets._types import Dataset, SequencePairs
from endebias.study.corruptions import flip_labels
from endebias.study.runs.prepared import prepared_task
from endebias.study.runs.run import all_members
from endebias.training.trainer import Trainer

OVERSAMPLED = 16  # the first rows
RESNET50 = "timm/resnet50.tv_in1k"
WHOLE = Model(backbone="random/resnet50", full_networks=True, hidden=[])


@dataclass(frozen=True)
class Work:
    """An epoch over `rows` and `copies` more of the first few, for each repeat and trial."""

    dataset: Dataset
    folder: Path
    rows: np.ndarray
    copies: int
    labels: np.ndarray  # (repeats, all rows)
    trials: list[Trial]
    backbone: str = RESNET50

    def counts(self) -> np.ndarray:
        return 1 + self.copies * (np.arange(len(self.rows)) < OVERSAMPLED)

    def trainer(self, device: torch.device) -> Trainer:
        split = np.full(self.labels.shape, TEST)
        split[:, self.rows] = TRAIN
        task = prepared_task(self.folder, Observed(self.labels, split), 0, device)
        return Trainer(task, all_members(task, self.trials))

    def in_float32(self) -> "Work":
        trials = [trial.model_copy(update={"precision": "float32"}) for trial in self.trials]
        return replace(self, trials=trials)

    def save_start(self) -> "Work":
        weights = self.trainer(torch.device("cpu")).network().state_dict()
        save_file(
            {k: v.contiguous() for k, v in weights.items()}, self.folder / "start.safetensors"
        )
        return self


def images(dataset: Dataset, folder: Path, steps: int, model: Model = WHOLE) -> Work:
    trial = Trial(epochs=1, batch_size=64, lr=1e-3, weight_decay=1e-4, precision="bfloat16")
    return _network_work(dataset, folder, trial, steps, model)


def last_convolution(dataset: Dataset, folder: Path, steps: int, backbone: str) -> Work:
    model = Model(backbone=backbone, full_networks=True, hidden=[], first_block="layer4.2.conv3")
    return replace(images(dataset, folder, steps, model), backbone=backbone)


def features(dataset: Dataset, folder: Path, backbone: str) -> Work:
    """Nothing trains."""
    return Work(dataset, folder, np.arange(96), 0, dataset.truth.target[None], [], backbone)


def random_pairs() -> Dataset:
    """Random sequences in the shape of Davis, which is all that the time depends on."""
    rng = np.random.default_rng(0)
    drugs, proteins = (
        ["".join(letters) for letters in rng.choice(list(alphabet), shape)]
        for alphabet, shape in (("CNO=()12", (68, 85)), ("ACDEFGHIKLMNPQRSTVWY", (442, 1200)))
    )
    pairs = np.indices((68, 442)).reshape(2, -1).T
    inputs = SequencePairs(drugs, proteins, pairs, lengths=(85, 1200), kernels=(4, 8))
    truth = Truth(rng.normal(5.5, 0.9, len(pairs)), pairs[:, 0], pairs[:, 0])
    return Dataset("Random pairs", inputs, truth, drugs, split=np.arange(len(pairs)) % 3)


def deepdta(dataset: Dataset, folder: Path, steps: int) -> Work:
    trial = Trial(
        epochs=1, batch_size=256, optimiser="adam", weight_decay=1e-4, precision="bfloat16"
    )
    return _network_work(dataset, folder, trial, steps, WHOLE)


def heads(dataset: Dataset, folder: Path, backbone: str) -> Work:
    """ERM's five repeats and six trials in the `cpu` profile."""
    model = Model(backbone=backbone, full_networks=False, hidden=[])
    prepare(dataset, model, partial(ImageEncoder, backbone), folder)
    rng = np.random.default_rng(0)
    labels = np.array([flip_labels(dataset.truth.target, 2, 0.2, rng) for _ in range(5)])
    grid = product([0.01, 0.03], [0.001, 0.03, 0.1])
    trials = [Trial(epochs=1, batch_size=256, lr=lr, weight_decay=decay) for lr, decay in grid]
    rows = np.flatnonzero(dataset.split == TRAIN)
    return Work(dataset, folder, rows, 0, labels, trials).save_start()


def _network_work(dataset: Dataset, folder: Path, trial: Trial, steps: int, model: Model) -> Work:
    encoder = partial(ImageEncoder, model.backbone) if model.first_block else no_features
    prepare(dataset, model, encoder, folder)
    size, available = steps * trial.batch_size, len(dataset.truth.target)
    distinct = min(size - OVERSAMPLED, available - available % OVERSAMPLED)
    rows = np.sort(np.random.default_rng(0).permutation(available)[:distinct])
    copies = (size - distinct) // OVERSAMPLED
    return Work(dataset, folder, rows, copies, dataset.truth.target[None], [trial]).save_start()
