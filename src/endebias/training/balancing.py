"""Give groups equal say, by counts or by GroupDRO. Groups are (members, rows) of integers."""

import numpy as np
import torch
from torch import Tensor, nn

from endebias.training.recorder import Record
from endebias.training.trainer import Trainer


def observed_groups(trainer: Trainer, attribute: np.ndarray) -> Tensor:
    """The attribute crossed with the observed label: the true one would leak the flips."""
    return trainer.tensor(attribute) * trainer.classes + trainer.labels


def group_sums(values: Tensor, groups: Tensor, size: int) -> Tensor:
    return values.new_zeros(len(groups), size).scatter_add_(1, groups, values)


def balanced_counts(groups: Tensor) -> Tensor:
    """Counts with mean 1 that give every group the same total."""
    sizes = group_sums(torch.ones_like(groups).float(), groups, int(groups.max()) + 1)
    counts = 1 / sizes.gather(1, groups)
    return counts / counts.mean(-1, keepdim=True)


class GroupDRO(nn.Module):
    """Sagawa et al. 2020: a group's weight grows exponentially with its loss."""

    log_weights: Tensor

    def __init__(self, trainer: Trainer, groups: Tensor) -> None:
        super().__init__()
        self.network = trainer.network()
        self.row_losses = trainer.plain_loss(self.network)
        self.groups, self.size = groups, int(groups.max()) + 1
        self.step_size = trainer.setting("step_size")
        present = group_sums(torch.ones_like(groups), groups, self.size) > 0
        self.present = present.sum(-1, keepdim=True)
        self.register_buffer("log_weights", present.float().log())

    def forward(self, batch: Tensor, rows: Tensor) -> Tensor:
        losses, groups = self.row_losses(batch, rows), self.groups[:, rows]
        sizes = group_sums(torch.ones_like(losses), groups, self.size).clamp(min=1)
        self.log_weights += self.step_size * group_sums(losses.detach(), groups, self.size) / sizes
        return losses * self.present * self.log_weights.softmax(-1).gather(1, groups)


def fit_group_dro(trainer: Trainer, groups: Tensor) -> Record:
    dro = GroupDRO(trainer, groups)
    return trainer.fit(dro.network, dro, module=dro, counts=balanced_counts(groups))
