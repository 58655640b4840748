"""END oversamples the rows that a Bayesian identifier is unsure of.

Its three steps are `identify`, `scf.select` and `debias`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor

from endebias.core.data import TRAIN
from endebias.core.settings import Trial
from endebias.end import scf
from endebias.training import losses
from endebias.training.loop import Observer
from endebias.training.networks import Network
from endebias.training.recorder import Record
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer

if TYPE_CHECKING:
    from endebias.end.options import IdentifierOptions


class Identifier(Trial):
    """A snapshot is taken every `evaluate_every` epochs."""

    optimiser: Literal["sgd"] = "sgd"
    loss: Literal["mae", "cross_entropy"] = "mae"
    regulariser: NonNegativeFloat = 0.3
    temperature: PositiveFloat = 1.0
    # `validated` keeps the first few: as many as best mark the rare groups' validation rows.
    snapshots: Literal["all", "validated"] = "all"
    # With Adam, before sampling, for a network that has no pretrained weights to start from.
    burn_in_epochs: NonNegativeInt = 0
    burn_in_lr: PositiveFloat = 1e-3


class Settings(Trial):
    tau: float = Field(0.05, gt=0, lt=1)
    copies: NonNegativeFloat = 100


# What each row of the paper's ablation changes in the identifier.
VARIANTS: dict[str, dict[str, Any]] = {
    "end": {},
    "end_without_mae": {"loss": "cross_entropy"},
    "end_without_regulariser": {"regulariser": 0.0},
    "end_without_both": {"loss": "cross_entropy", "regulariser": 0.0},
}


class Snapshots(Observer):
    """Each snapshot's outputs on the rows of some splits; its weights are not kept."""

    def __init__(self, trainer: Trainer, network: Network, parts: Sequence[int]) -> None:
        self.trainer, self.network, self.parts = trainer, network, parts
        self.state = {"outputs": []}

    def __call__(self, epoch: int) -> None:
        outputs = [self.trainer.predict(self.network, part) for part in self.parts]
        self.state["outputs"].append(torch.cat(outputs, dim=1).cpu())


def identifier_loss(outputs: Tensor, labels: Tensor, settings: Identifier) -> Tensor:
    if labels.is_floating_point():
        return losses.absolute_error(outputs, labels)
    fitting = losses.mean_absolute_error if settings.loss == "mae" else losses.cross_entropy
    return fitting(outputs, labels) + settings.regulariser * losses.negative_entropy(outputs)


def identify(trainer: Trainer, parts: Sequence[int] = (TRAIN,)) -> tuple[np.ndarray, Network]:
    """The snapshots' outputs (members, snapshots, rows, classes), and the last network."""
    network, settings = trainer.network("identifier"), trainer.settings
    snapshots = Snapshots(trainer, network, parts)

    def loss(batch: Any, rows: Tensor) -> Tensor:
        return identifier_loss(network(batch), trainer.labels[:, rows], settings)

    if settings.burn_in_epochs:
        adam = settings.model_copy(update={"optimiser": "adam", "lr": settings.burn_in_lr})
        burner = Trainer(trainer.task, [replace(m, settings=adam) for m in trainer.members])
        burner.train("burn-in", network, loss, epochs=settings.burn_in_epochs)
    trainer.train("identifier", network, loss, temperature=settings.temperature, observer=snapshots)
    return torch.stack(snapshots.state["outputs"], dim=1).numpy(), network


def debias(trainer: Trainer, sets: dict[tuple[int, float], np.ndarray]) -> Record:
    """The final model, given the mask of the SCF set for each repeat and τ."""
    chosen = [sets[member.repeat, member.settings.tau] for member in trainer.members]
    return trainer.oversample(trainer.tensor(chosen))


def row_uncertainty(task: Task, options: "IdentifierOptions", batch_size: int) -> np.ndarray:
    """Each training row's uncertainty, from an identifier with the library's settings."""
    settings = Identifier(
        epochs=options.epochs, lr=options.lr, batch_size=batch_size, weight_decay=1e-4
    )
    snapshots, _ = identify(Trainer(task, [Member(0, 0, settings)]))
    return scf.uncertainty(snapshots[0])
