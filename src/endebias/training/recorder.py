"""Record held-out scores while training. Only evaluation compares them with test labels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor

from endebias.core.data import TEST, VALIDATION
from endebias.core.settings import Schedule
from endebias.training.loop import Observer
from endebias.training.networks import Network

Weights = dict[str, Tensor]


@dataclass(eq=False)
class Record:
    """Scores as (members, evaluated epochs, rows, outputs), and each member's last weights.

    The outputs are a logit for each class, or the one value of a regression.
    """

    validation: np.ndarray
    test: np.ndarray
    epochs: list[int]
    weights: list[Weights]
    oversampled: np.ndarray | None = None


def compact(logits: np.ndarray) -> np.ndarray:
    """Half the bytes, and the same best class: it alone is 0, and the others lie below."""
    gaps = logits - logits.max(axis=-1, keepdims=True)
    return np.where(gaps < 0, gaps.clip(-6e4, -1e-6), 0).astype(np.float16)


def linear_record(validation: np.ndarray, test: np.ndarray, heads: list[dict]) -> Record:
    """The record of heads that were solved, not trained in epochs, from their logits or classes."""
    if validation.ndim == 2:
        sure = 20 * np.eye(max(validation.max(), test.max(), 1) + 1)
        validation, test = sure[validation], sure[test]
    weights = [{key: torch.tensor(value) for key, value in head.items()} for head in heads]
    return Record(compact(validation)[:, None], compact(test)[:, None], [0], weights)


@dataclass
class Judge:
    """Keeps the weights of each member's best epoch, by labels that a method may not see."""

    merit: Callable[[np.ndarray], np.ndarray]  # of validation scores; higher is better
    kept: dict[Record, list[Weights]] = field(default_factory=dict)

    @contextmanager
    def watching(self) -> Iterator[None]:
        # Not an argument of the trainer, as all that a trainer holds is the method's to read.
        token = _judge.set(self)
        try:
            yield
        finally:
            _judge.reset(token)


_judge: ContextVar[Judge | None] = ContextVar("judge", default=None)


class Recorder(Observer):
    """If the judge chooses in training, only its epoch gets test scores, and the others NaN."""

    def __init__(
        self, network: Network, scores: Callable[[int], np.ndarray], stacked: bool, plan: Schedule
    ) -> None:
        self.network, self.scores, self.stacked = network, scores, stacked
        self.judge = _judge.get()
        self.sparing = plan.chooses_in_training and self.judge is not None
        self.patience = plan.patience if self.judge else None
        self.state = {"validation": [], "test": [], "epochs": [], "best": {}, "weights": {}}

    def __call__(self, epoch: int) -> None:
        validation = self.scores(VALIDATION)
        self.state["validation"].append(torch.from_numpy(validation))
        self.state["epochs"].append(epoch)
        if not self.sparing:
            self.state["test"].append(torch.from_numpy(self.scores(TEST)))
        for member, merit in enumerate(self.judge.merit(validation) if self.judge else []):
            if member not in self.state["best"] or merit > self.state["best"][member][0]:
                self.state["best"][member] = float(merit), epoch
                self.state["weights"][member] = self._weights(member)

    def has_seen_enough(self, epoch: int) -> bool:
        """Members that train together stop together, once all have ceased to improve."""
        if self.patience is None:
            return False
        return all(epoch - best >= self.patience for _, best in self.state["best"].values())

    def record(self) -> Record:
        validation = torch.stack(self.state["validation"], 1).numpy()
        last = [self._weights(member) for member in range(len(validation))]
        test = self._chosen_test() if self.sparing else torch.stack(self.state["test"], 1).numpy()
        record = Record(validation, test, self.state["epochs"], last)
        if self.judge:
            self.judge.kept[record] = [*self.state["weights"].values()]
        return record

    def _chosen_test(self) -> np.ndarray:
        kept = [*self.state["weights"].values()]
        join = torch.stack if self.stacked else itemgetter(0)
        self.network.load_state_dict({key: join([own[key] for own in kept]) for key in kept[0]})
        chosen = np.equal.outer(
            [best for _, best in self.state["best"].values()], self.state["epochs"]
        )
        return np.where(chosen[..., None, None], self.scores(TEST)[:, None], np.nan)

    def _weights(self, member: int) -> Weights:
        return {
            key: (value[member] if self.stacked else value).to("cpu", copy=True)
            for key, value in self.network.state_dict().items()
        }
