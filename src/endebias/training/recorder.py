"""Record held-out predictions while training. Only evaluation compares them with test labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from endebias.training.loop import Observer
from endebias.training.networks import Network

# From validation predictions (members, rows), each member's score; higher is better.
Score = Callable[[np.ndarray], np.ndarray]


@dataclass
class Record:
    """Predictions as (members, evaluated epochs, rows), and each member's kept weights."""

    validation: np.ndarray
    test: np.ndarray
    epochs: list[int]
    weights: list[dict[str, Tensor]]
    oversampled: np.ndarray | None = None


def linear_record(validation: np.ndarray, test: np.ndarray, heads: list[dict]) -> Record:
    """The record of linear heads that were solved, not trained in epochs."""
    weights = [{key: torch.tensor(value) for key, value in head.items()} for head in heads]
    return Record(
        validation[:, None].astype(np.int16), test[:, None].astype(np.int16), [0], weights
    )


class Recorder(Observer):
    def __init__(
        self,
        network: Network,
        predict: Callable[[Network], tuple[Tensor, Tensor]],
        stacked: bool,
        score: Score | None,
    ) -> None:
        self.network, self.predict, self.stacked, self.score = network, predict, stacked, score
        self.state = {"validation": [], "test": [], "epochs": [], "best": {}, "weights": {}}

    def __call__(self, epoch: int) -> None:
        validation, test = self.predict(self.network)
        for key, value in (("validation", validation), ("test", test), ("epochs", epoch)):
            self.state[key].append(value)
        scores = self.score(validation.numpy()) if self.score else [epoch] * len(validation)
        weights = self.network.state_dict()
        for member, score in enumerate(scores):
            if member not in self.state["best"] or score > self.state["best"][member]:
                self.state["best"][member] = float(score)
                self.state["weights"][member] = {
                    key: (value[member] if self.stacked else value).to("cpu", copy=True)
                    for key, value in weights.items()
                }

    def record(self) -> Record:
        validation, test = (torch.stack(self.state[k], 1).numpy() for k in ("validation", "test"))
        return Record(validation, test, self.state["epochs"], [*self.state["weights"].values()])
