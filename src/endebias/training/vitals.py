"""Early signs that a network is not learning, so that a long run stops at once and says why."""

from collections.abc import Callable
from math import ceil
from typing import Any

import torch
from torch import Tensor

from endebias.core.errors import EndebiasError
from endebias.training.networks import Network

SAMPLE = 1024  # training rows to look at
GRACE_SHARE, GRACE_STEPS = 0.25, 200  # A network has the longer of these to beat a constant.
CHANCE_Z = 3.0
SURE = 0.99

DIVERGED = "the loss diverged. Lower the learning rate (lr) or the weight decay"
DEAD = "no unit of the last hidden layer is alive. Lower the learning rate (lr) or the momentum"
CONSTANT = "the outputs are the same for every row. Lower the weight decay or the learning rate"
SATURATED = "the network is sure of one class for every row. Lower the learning rate (lr)"
NO_BETTER = "the network is still no better than a constant. Try another learning rate (lr)"


class NotLearning(EndebiasError):
    """`causes` names each failed member by its position. The others may be fine."""

    def __init__(self, causes: dict[int, str]) -> None:
        super().__init__(next(iter(causes.values())))
        self.causes = causes


class Vitals:
    """Looks at a network after each early epoch.

    `predict` applies one of its methods to the rows whose `labels` (members, rows) are given.
    """

    def __init__(
        self,
        network: Network,
        predict: Callable[[Callable[[Any], Tensor]], Tensor],
        labels: Tensor,
        epochs: int,
        epoch_steps: int,
    ) -> None:
        self.network, self.predict, self.labels = network, predict, labels
        self.deadline = ceil(max(GRACE_SHARE * epochs, GRACE_STEPS / epoch_steps))
        self.learnt: set[int] = set()  # the members that have been healthy at least once

    def __call__(self, epoch: int) -> dict[int, str]:
        """What is wrong with each member that is not learning now."""
        if epoch > self.deadline:
            return {}
        outputs = self.predict(self.network)
        saturated = _is_saturated(outputs)
        self.learnt.update(positions(beats_a_constant(outputs, self.labels) & ~saturated))
        causes = {}
        if epoch == self.deadline:
            causes = {m: NO_BETTER for m in range(len(outputs)) if m not in self.learnt}
            causes |= dict.fromkeys(positions(saturated), SATURATED)
        if constant := positions(_is_constant(outputs)):
            dead = _is_constant(self.predict(self.network.embed))
            causes |= {member: DEAD if dead[member] else CONSTANT for member in constant}
        return causes


def beats_a_constant(outputs: Tensor, labels: Tensor) -> Tensor:
    """For each member: a lower squared or absolute error, or logits that covary with the labels.

    They may covary either way, as a method that learns the flipped labels is a result.
    """
    if labels.is_floating_point():
        errors, median = outputs[..., 0] - labels, labels.median(1, keepdim=True).values
        squared = errors.square().mean(1) < labels.var(1, correction=0)
        return squared | (errors.abs().mean(1) < (labels - median).abs().mean(1))
    centred = outputs - outputs.mean(1, keepdim=True)
    classes = torch.nn.functional.one_hot(labels.long(), outputs.shape[2]).float()
    terms = (centred * (classes - classes.mean(1, keepdim=True))).sum(2)
    return terms.mean(1).abs() * terms.shape[1] ** 0.5 > CHANCE_Z * terms.std(1)


def positions(mask: Tensor) -> list[int]:
    return mask.reshape(-1).nonzero()[:, 0].tolist()


def _is_saturated(outputs: Tensor) -> Tensor:
    """MAE and GCE have no gradient there, though the logits may still covary with the labels."""
    return (outputs.softmax(-1).amin(1) > SURE).any(1) & (outputs.shape[2] > 1)


def _is_constant(values: Tensor) -> Tensor:
    return torch.isclose(values, values[:, :1], rtol=1e-6, atol=0).flatten(1).all(1)
