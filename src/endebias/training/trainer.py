"""What a method is handed: some members of a task, and ways to train and query networks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from endebias.core.data import TRAIN
from endebias.core.seeds import derive
from endebias.core.settings import Trial
from endebias.training import loop, losses
from endebias.training.networks import Network
from endebias.training.optimisers import SGLD, Fused, Optimiser, Stacked
from endebias.training.recorder import Record, Recorder, compact
from endebias.training.task import Task
from endebias.training.vitals import SAMPLE, Vitals


@dataclass(frozen=True)
class Member:
    """One repeat of one trial."""

    repeat: int
    trial: int
    settings: Any  # the method's `Settings`


@dataclass
class Trainer:
    """Members with the same rows that train together. Tensors lead with the member."""

    task: Task
    members: Sequence[Member]
    labels: Tensor = field(init=False)  # observed, of the training rows

    def __post_init__(self) -> None:
        self.classes, self.device = self.task.classes, self.task.inputs.device
        self.settings = self.members[0].settings
        observed = self.task.observed.labels[[member.repeat for member in self.members]]
        self.labels = self.tensor(observed[:, self.rows(TRAIN)])

    def rows(self, part: int) -> np.ndarray:
        return self.task.observed.rows(self.members[0].repeat, part)

    def features(self, part: int) -> np.ndarray:
        """The frozen features, even if the network trains."""
        assert self.task.features is not None
        return self.task.features[self.rows(part)].astype(np.float32)

    def learnt_features(self, *parts: int) -> list[np.ndarray]:
        """What a last layer would read: the frozen features, or a full network's after ERM."""
        if self.task.stacks:
            return [self.features(part) for part in parts]
        network = self.network("features")
        self.train("features", network, self.plain_loss(network))
        return [self.predict(network, part, network.embed)[0].cpu().numpy() for part in parts]

    def tensor(self, values: Any) -> Tensor:
        tensor = torch.as_tensor(np.asarray(values))
        return (tensor.float() if tensor.is_floating_point() else tensor).to(self.device)

    def setting(self, name: str) -> Tensor:
        """Each member's value of a setting, as a column."""
        return self.tensor([[float(getattr(m.settings, name))] for m in self.members])

    def seed(self, member: Member, purpose: str) -> int:
        """The same for all trials of a repeat, so trials differ in their settings alone."""
        return derive(self.task.seed, purpose, member.repeat)

    def each_repeat(self, compute: Callable[[Member, np.ndarray], Any]) -> list[Any]:
        """`compute(member, labels)` for every member, called once a repeat."""
        results: dict[int, Any] = {}
        for member, labels in zip(self.members, self.labels.cpu().numpy(), strict=True):
            if member.repeat not in results:
                results[member.repeat] = compute(member, labels)
        return [results[member.repeat] for member in self.members]

    def network(self, purpose: str = "final") -> Network:
        network = self.task.build([self.seed(m, purpose) for m in self.members]).to(self.device)
        if not self.classes:
            network.output_bias().data.fill_(self.labels.mean())
        return network

    def criterion(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """The ordinary loss of the task."""
        return (losses.cross_entropy if self.classes else losses.squared_error)(outputs, labels)

    def plain_loss(self, network: Network) -> loop.Loss:
        return lambda batch, rows: self.criterion(network(batch), self.labels[:, rows])

    def predict(self, network: Network, part: int, forward: Any = None) -> Tensor:
        return loop.predict(network, self.task.inputs, self.rows(part), self.settings, forward)

    def train(
        self,
        phase: str,
        module: nn.Module,
        loss: loop.Loss,
        *,
        counts: Tensor | None = None,
        epochs: int | None = None,
        temperature: float = 0.0,
        observer: loop.Observer | None = None,
        network: Network | None = None,
    ) -> None:
        """Run the loop. `counts` says how often each member sees each row in an epoch.

        `network` is the one to watch, if `module` holds more.
        """
        rows, first = self.rows(TRAIN), self.members[0]
        repeats = None
        if counts is not None and self.task.stacks:
            # Stacked members share their batches, so a row weighs more instead of recurring.
            loss = _weighted(loss, counts / counts.mean(-1, keepdim=True))
        elif counts is not None:
            repeats = counts[0].cpu().numpy()

        trials: list[Trial] = [member.settings for member in self.members]
        parameters = [p for p in module.parameters() if p.requires_grad]
        optimiser: Optimiser = (
            Stacked(parameters, trials) if self.task.stacks else Fused(parameters, trials[0])
        )
        if temperature:
            optimiser = SGLD(optimiser, len(rows), temperature)
        schedule = self.settings.model_copy(update={"epochs": epochs or self.settings.epochs})
        size = f"-of{len(self.members)}" * (len(self.members) > 1)  # A team may lose members.
        loop.train(
            module, loss, optimiser, self.task.inputs, rows, schedule, self.seed(first, phase),
            counts=repeats,
            observer=observer,
            vitals=self._vitals(network or module, schedule.epochs),
            checkpoints=self.task.checkpoints,
            name=f"{phase}-repeat{first.repeat}-trial{first.trial}{size}",
        )  # fmt: skip

    def fit(
        self,
        network: Network | None = None,
        loss: loop.Loss | None = None,
        *,
        module: nn.Module | None = None,
        counts: Tensor | None = None,
    ) -> Record:
        """Train a method's final `network` (part of `module`, if that holds more) and record it."""
        network = network or self.network()
        recorder = Recorder(
            network, partial(self._scores, network), self.task.stacks, self.settings
        )
        loss = loss or self.plain_loss(network)
        self.train(
            "final", module or network, loss, counts=counts, observer=recorder, network=network
        )
        return recorder.record()

    def oversample(self, chosen: Tensor) -> Record:
        """ERM on the training set plus the setting `copies` copies of the chosen rows."""
        record = self.fit(counts=1 + self.setting("copies") * chosen)
        record.oversampled = chosen.cpu().numpy()
        return record

    def _vitals(self, network: nn.Module, epochs: int) -> Vitals | None:
        if not (self.task.watched and isinstance(network, Network)):
            return None
        rows, settings = self.rows(TRAIN), self.settings
        sample = np.linspace(0, len(rows) - 1, min(SAMPLE, len(rows))).astype(int)
        predict = partial(loop.predict, network, self.task.inputs, rows[sample], settings)
        steps = settings.epoch_steps or ceil(len(rows) / settings.batch_size)
        return Vitals(network, predict, self.labels[:, sample], epochs, steps)

    def _scores(self, network: Network, part: int) -> np.ndarray:
        outputs = self.predict(network, part).cpu().numpy()
        return compact(outputs) if self.classes else outputs


def _weighted(loss: loop.Loss, weights: Tensor) -> loop.Loss:
    return lambda batch, rows: loss(batch, rows) * weights[:, rows]


def teams(task: Task, members: Sequence[Member]) -> Iterator[list[Member]]:
    """The members that can train as one model: those with the same rows, if the network stacks."""
    grouped: dict[object, list[Member]] = {}
    for position, member in enumerate(members):
        key = task.observed.split[member.repeat].tobytes() if task.stacks else position
        grouped.setdefault(key, []).append(member)
    yield from grouped.values()
