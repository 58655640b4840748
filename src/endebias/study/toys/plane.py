"""END's 2-D experiment (Section 6.1, Appendix B.1).

The second feature is a spurious cue. The first decides the class, but is ten times smaller.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from endebias.core.data import TEST, TRAIN, VALIDATION, Observed
from endebias.core.seeds import derive
from endebias.core.settings import Trial
from endebias.end import scf, steps
from endebias.metrics.scores import worst_group_accuracy
from endebias.study.corruptions import flip_labels
from endebias.study.toys.settings import Plane
from endebias.training.checkpoints import Checkpoints
from endebias.training.inputs import Resident
from endebias.training.networks import Network
from endebias.training.task import Task
from endebias.training.trainer import Member, Trainer

MAJORITY, MINORITY, BATCH, COPIES = 1000, 5, 32, 30
SCALE = np.array([0.1, 1.0])
GRID = np.stack(np.meshgrid(np.linspace(-1, 1, 48), np.linspace(-10, 10, 48)), axis=-1)


@dataclass(frozen=True)
class Points:
    inputs: np.ndarray
    true: np.ndarray
    observed: np.ndarray
    minority: np.ndarray


@dataclass(frozen=True)
class Model:
    regions: np.ndarray  # the chance of class 1 on `GRID`
    worst_group_accuracy: float  # on fresh points


def draw_points(rare: int, flipped: float, rng: np.random.Generator) -> Points:
    minority = np.arange(MAJORITY + rare) >= MAJORITY
    true = np.arange(len(minority)) % 2
    centres = 5 * (2 * true - 1)[:, None] * np.where(minority[:, None], [1, -1], [1, 1])
    inputs = SCALE * rng.normal(centres, 1.3**0.5)
    return Points(inputs.astype(np.float32), true, flip_labels(true, 2, flipped, rng), minority)


class WideMLP(Network):
    """One ReLU layer on two inputs, initialised as torch's `Linear`.

    A ReLU is its input times a mask, so the two layers multiply into six numbers a unit, and
    no (rows, width) array needs a gradient. At width 50,000 that is several times faster.
    """

    def __init__(self, width: int, seed: int) -> None:
        super().__init__()
        draws = 2 * torch.rand(5, width, generator=torch.Generator().manual_seed(seed)) - 1
        self.first = nn.Parameter(draws[:3] / 2**0.5)  # two weights and a bias
        self.second = nn.Parameter(draws[3:] / width**0.5)
        self.bias = nn.Parameter(torch.zeros(2))

    def forward(self, batch: Tensor) -> Tensor:
        points = nn.functional.pad(batch, (0, 1), value=1.0)
        active = (points @ self.first.detach()).gt_(0)
        products = (self.second[:, None] * self.first).flatten(0, 1)
        slopes = (products @ active.T).T.unflatten(1, (2, 3))
        return ((slopes * points[:, None]).sum(-1) + self.bias)[None]


class Experiment:
    """One draw of the points. Fresh points take the test split's place, and the grid the other."""

    def __init__(
        self, setting: Plane, seed: int, device: torch.device, checkpoints: Checkpoints
    ) -> None:
        rng = np.random.default_rng(derive(seed, "points"))
        self.setting, self.checkpoints = setting, checkpoints
        self.points = draw_points(MINORITY, setting.flipped, rng)
        self.fresh = draw_points(MAJORITY, 0.0, rng)
        parts = [self.points.inputs, GRID.reshape(-1, 2), self.fresh.inputs]
        split = np.repeat([TRAIN, VALIDATION, TEST], [len(part) for part in parts])
        labels = np.full(len(split), -1)
        labels[split == TRAIN] = self.points.observed
        inputs = Resident(torch.tensor(np.concatenate(parts), dtype=torch.float32, device=device))
        self.task = Task(inputs, Observed(labels[None], split[None]), 2, self._build, False, seed)

    def identify(self, regulariser: float) -> tuple[np.ndarray, np.ndarray]:
        """The points' entropies, and the regions of the mean of ten snapshots."""
        every = _epochs(self.setting.identifier_steps / 10, len(self.points.true))
        trainer = self._trainer(
            f"identifier{regulariser}",
            steps.Identifier,
            epochs=10 * every,
            evaluate_every=every,
            lr=self.setting.identifier_lr,
            weight_decay=1e-5,
            regulariser=regulariser,
            temperature=self.setting.temperature,
        )
        [snapshots], _ = steps.identify(trainer, parts=(TRAIN, VALIDATION))
        points, grid = np.split(snapshots, [len(self.points.true)], axis=1)
        return scf.uncertainty(points), _regions(torch.from_numpy(grid.mean(0)))

    def erm(self) -> Model:
        return self._model(*self._plain("erm", self.setting.steps, self.setting.erm_lr, 1e-5))

    def jtt(self) -> Model:
        steps, lr = self.setting.identifier_steps, self.setting.final_lr
        trainer, network = self._plain("errors", steps, lr, 5e-4)
        return self.debias("jtt", _classes(trainer, network, TRAIN) != self.points.observed)

    def debias(self, name: str, chosen: np.ndarray) -> Model:
        steps, lr = self.setting.steps, self.setting.final_lr
        return self._model(*self._plain(name, steps, lr, 5e-4, chosen))

    def _build(self, seeds: Sequence[int]) -> Network:
        return WideMLP(self.setting.width, seeds[0])

    def _trainer(self, name: str, kind: type[Trial], **settings: Any) -> Trainer:
        folder = self.checkpoints.folder / f"{self.task.seed}-{name}"
        task = replace(self.task, checkpoints=Checkpoints(folder, self.checkpoints.seconds))
        return Trainer(task, [Member(0, 0, kind(batch_size=BATCH, momentum=0, **settings))])

    def _plain(
        self, name: str, steps: int, lr: float, decay: float, chosen: np.ndarray | None = None
    ) -> tuple[Trainer, Network]:
        counts = np.ones(len(self.points.true)) if chosen is None else 1 + COPIES * chosen
        epochs = _epochs(steps, counts.sum())
        trainer = self._trainer(name, Trial, epochs=epochs, lr=lr, weight_decay=decay)
        network = trainer.network()
        trainer.train(name, network, trainer.plain_loss(network), counts=trainer.tensor([counts]))
        return trainer, network

    def _model(self, trainer: Trainer, network: Network) -> Model:
        true, groups = self.fresh.true, 2 * self.fresh.true + self.fresh.minority
        worst = worst_group_accuracy(_classes(trainer, network, TEST), true, groups)
        return Model(_regions(trainer.predict(network, VALIDATION)[0]), float(worst))


def _classes(trainer: Trainer, network: Network, part: int) -> np.ndarray:
    return trainer.predict(network, part)[0].argmax(-1).cpu().numpy()


def _epochs(steps: float, rows: float) -> int:
    return max(1, round(steps / ceil(rows / BATCH)))


def _regions(logits: Tensor) -> np.ndarray:
    return logits.softmax(-1)[:, 1].reshape(GRID.shape[:2]).cpu().numpy()
