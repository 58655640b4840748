"""Training as this field writes it: a DataLoader, float32, ConcatDataset, one run at a time."""

import os
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.data import ConcatDataset, DataLoader, Dataset, Subset, TensorDataset
from torchvision import models, transforms

from benchmarks.speed.work import OVERSAMPLED, Work
from endebias.core.seeds import derive
from endebias.core.settings import Trial
from endebias.datasets._types import Images
from endebias.training.loop import epoch_order

WORKERS = min(4, os.cpu_count() or 1)
Epoch = Callable[[], np.ndarray]  # gives each run's loss at each step


class Jpegs(Dataset):
    def __init__(self, paths: Sequence[Path], labels: np.ndarray) -> None:
        self.paths, self.labels = paths, labels
        self.transform = transforms.Compose(
            [
                transforms.Resize((256, 256)),
                transforms.CenterCrop(224),
                transforms.ToTensor(),
                transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
            ]
        )

    def __getitem__(self, row: int) -> tuple[Tensor, int]:
        return self.transform(Image.open(self.paths[row]).convert("RGB")), self.labels[row]


class DeepDTA(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(nn.Embedding(128, 128) for _ in range(2))
        self.convolutions = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(128, 32, kernel), nn.ReLU(),
                nn.Conv1d(32, 64, kernel), nn.ReLU(),
                nn.Conv1d(64, 96, kernel), nn.ReLU(),
            )
            for kernel in (4, 8)
        )  # fmt: skip
        self.dense = nn.Sequential(
            nn.Linear(192, 1024), nn.ReLU(), nn.Dropout(0.1),
            nn.Linear(1024, 1024), nn.ReLU(), nn.Dropout(0.1),
            nn.Linear(1024, 512), nn.ReLU(),
            nn.Linear(512, 1),
        )  # fmt: skip

    def forward(self, *sides: Tensor) -> Tensor:
        parts = zip(self.embeddings, self.convolutions, sides, strict=True)
        codes = [convolve(embed(x).mT).max(-1).values for embed, convolve, x in parts]
        return self.dense(torch.cat(codes, dim=1))[:, 0]


def resnet50(work: Work, device: torch.device) -> Epoch:
    assert isinstance(work.dataset.inputs, Images)
    start = load_file(work.folder / "start.safetensors")
    model = models.resnet50(num_classes=2)
    model.load_state_dict(
        {k.removeprefix("body.network.").replace("head.", "fc."): v for k, v in start.items()}
    )
    data = Jpegs(work.dataset.inputs.paths, work.labels[0])
    loader = _loader(work, data, device, WORKERS)
    model.to(device)
    return lambda: np.array([_epoch(model, loader, nn.CrossEntropyLoss(), work.trials[0], device)])


def last_convolution(work: Work, device: torch.device) -> Epoch:
    """The frozen blocks run again for every batch."""
    assert isinstance(work.dataset.inputs, Images)
    start = load_file(work.folder / "start.safetensors")
    model: Any = timm.create_model(work.backbone.removeprefix("timm/"), True, num_classes=2)
    model.fc.load_state_dict({key: start[f"head.{key}"] for key in ("weight", "bias")})
    model.eval().requires_grad_(False).to(device)
    for part in (model.layer4[2].conv3, model.layer4[2].bn3, model.fc):
        part.train().requires_grad_(True)
    data = Jpegs(work.dataset.inputs.paths, work.labels[0])
    loader = _loader(work, data, device, WORKERS)
    return lambda: np.array([_epoch(model, loader, nn.CrossEntropyLoss(), work.trials[0], device)])


def features(work: Work, device: torch.device) -> Epoch:
    assert isinstance(work.dataset.inputs, Images)
    model = timm.create_model(work.backbone.removeprefix("timm/"), True, num_classes=0)
    model.eval().to(device)
    data = Subset(Jpegs(work.dataset.inputs.paths, work.labels[0]), work.rows.tolist())
    loader = DataLoader(data, 32, num_workers=WORKERS, persistent_workers=True)

    @torch.inference_mode()
    def epoch() -> np.ndarray:
        return torch.cat([model(images.to(device)) for images, _ in loader]).cpu().numpy()

    return epoch


def deepdta(work: Work, device: torch.device) -> Epoch:
    start, model = load_file(work.folder / "start.safetensors"), DeepDTA()
    for name, parameter in model.named_parameters():
        part, side, rest = (*name.split(".", 2), "")[:3]
        layer = dict(zip("024", ("first", "second", "third"), strict=True)).get(rest[0])
        ours = {
            "embeddings": f"body.encoders.{side}.embedding.{rest}",
            "convolutions": f"body.encoders.{side}.{layer}{rest[1:]}",
            "dense": f"head.{rest}" if side == "8" else f"body.{name}",
        }
        parameter.data = start[ours[part]].reshape(-1, *parameter.shape[1:])
    drugs, proteins, pairs = (
        torch.from_numpy(np.load(work.folder / f"{name}.npy"))
        for name in ("drugs", "proteins", "pairs")
    )
    target = torch.tensor(work.labels[0]).float()
    loader = _loader(work, TensorDataset(drugs[pairs[:, 0]], proteins[pairs[:, 1]], target), device)
    model.to(device)
    return lambda: np.array([_epoch(model, loader, nn.MSELoss(), work.trials[0], device)])


def heads(work: Work, device: torch.device) -> Epoch:
    features = torch.from_numpy(np.load(work.folder / "features.npy")).float()
    start, runs = load_file(work.folder / "start.safetensors"), []
    for member, (labels, trial) in enumerate(product(work.labels, work.trials)):
        model = nn.Linear(features.shape[1], 2)
        model.load_state_dict({"weight": start["weights.0"][member], "bias": torch.zeros(2)})
        loader = _loader(work, TensorDataset(features, torch.from_numpy(labels)), device)
        runs.append((model.to(device), loader, nn.CrossEntropyLoss(), trial))
    return lambda: np.array([_epoch(*run, device) for run in runs])


def _loader(work: Work, data: Dataset, device: torch.device, workers: int = 0) -> DataLoader:
    """Shuffled as our loop shuffles, so that the losses can be compared."""
    parts = [np.arange(len(work.rows)), *[np.arange(OVERSAMPLED)] * work.copies]
    counts = work.counts() if work.copies else None
    order = epoch_order(len(work.rows), counts, derive(0, "speed", 0), 1)
    return DataLoader(
        ConcatDataset([Subset(data, work.rows[part].tolist()) for part in parts]),
        work.trials[0].batch_size,
        sampler=np.concatenate(parts).argsort()[order.argsort().argsort()].tolist(),
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device.type == "cuda",
    )


def _epoch(
    model: nn.Module, loader: DataLoader, criterion: Any, trial: Trial, device: torch.device
) -> list[float]:
    optimiser = (
        torch.optim.Adam(model.parameters(), trial.lr, weight_decay=trial.weight_decay)
        if trial.optimiser == "adam"
        else torch.optim.SGD(model.parameters(), trial.lr, 0.9, weight_decay=trial.weight_decay)
    )
    losses = []
    for *inputs, labels in loader:
        loss = criterion(model(*(x.to(device) for x in inputs)), labels.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
