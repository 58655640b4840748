"""The pipeline's own path."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.speed.work import Work
from endebias.data.pretrained.features import ImageEncoder
from endebias.datasets._types import Images
from endebias.training.devices import tune_process


def start(work: Work, device: torch.device) -> Callable[[], np.ndarray]:
    tune_process()
    trainer = work.trainer(device)
    network = trainer.network()
    counts = trainer.tensor([work.counts()]) if work.copies else None

    def epoch() -> np.ndarray:
        seen = []

        def loss(batch: Any, rows: Tensor) -> Tensor:
            losses = trainer.plain_loss(network)(batch, rows)
            seen.append(losses.detach().mean(-1))
            return losses

        trainer.train("speed", network, loss, counts=counts)
        return torch.stack(seen, dim=1).cpu().numpy()

    return epoch


def features(work: Work, device: torch.device) -> Callable[[], np.ndarray]:
    images = work.dataset.inputs
    assert isinstance(images, Images)
    encoder = ImageEncoder(work.backbone, images.crop, str(device))
    return lambda: np.concatenate([*encoder.batches([images.paths[row] for row in work.rows])])
