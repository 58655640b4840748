"""Learning from Failure (Nam et al. 2020): weigh the rows that a biased twin finds hard."""

import torch
from pydantic import Field
from torch import Tensor, nn

from endebias.core.settings import Trial
from endebias.training.losses import cross_entropy, generalised_cross_entropy
from endebias.training.recorder import Record
from endebias.training.trainer import Trainer

SMOOTHING = 0.7


class Settings(Trial):
    q: float = Field(0.7, gt=0, le=1)


class Twins(nn.Module):
    smoothed: Tensor  # (biased and debiased, members, rows)

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self.biased, self.debiased = trainer.network("biased"), trainer.network()
        self.labels, self.classes, self.q = trainer.labels, trainer.classes, trainer.setting("q")
        self.register_buffer("smoothed", torch.zeros(2, *self.labels.shape, device=trainer.device))

    def forward(self, batch: Tensor, rows: Tensor) -> Tensor:
        labels, biased = self.labels[:, rows], self.biased(batch)
        plain = cross_entropy(self.debiased(batch), labels)
        losses = torch.stack([cross_entropy(biased, labels), plain]).detach()
        weights = self.difficulty(losses, rows)
        # The authors weigh the cross-entropy by q·p^q, which is q times the gradient of GCE.
        return self.q * generalised_cross_entropy(biased, labels, self.q) + weights * plain

    def difficulty(self, losses: Tensor, rows: Tensor) -> Tensor:
        """b / (b + d), from each twin's smoothed loss relative to the largest in its class."""
        smoothed = losses.lerp(self.smoothed[..., rows], SMOOTHING)
        self.smoothed[..., rows] = smoothed
        labels = self.labels.expand(2, -1, -1)
        largest = losses.new_full((*losses.shape[:2], self.classes), 1e-12)
        largest.scatter_reduce_(2, labels, self.smoothed, "amax")
        biased, debiased = smoothed / largest.gather(2, labels[..., rows])
        return biased / (biased + debiased + 1e-8)


def fit(trainer: Trainer) -> Record:
    twins = Twins(trainer)
    return trainer.fit(twins.debiased, twins, module=twins)
