"""What any method's fit comes to: weights to save, and held-out answers to score it by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.layers import Layer
from endebias.crossfit.model import Model
from endebias.data.dataset import Dataset
from endebias.metrics.by_sample import SampleScores
from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.held_out import held_out_scores, write_held_out


@dataclass(frozen=True)
class Trained:
    method: str
    model: Model
    held_out: Mapping[str, Predictions] = field(default_factory=dict)  # "plain", and its `method`
    units: np.ndarray | None = None  # as in the fold plan, and −1 where a row was not scored
    learner: str = "network"
    real_shares: tuple[float, np.ndarray] | None = None  # a factor and biases for the logits
    hidden: Sequence[Layer] = ()  # a network's layers before its last, which is `model`

    @property
    def held_out_probabilities(self) -> np.ndarray | None:
        """Of the rows that were scored, at the real shares of the classes."""
        own = self.held_out.get(self.method)
        if own is None or own.probabilities is None or self.units is None:
            return None
        return own.probabilities[self.units >= 0]

    def scores(self, dataset: Dataset, by_sample: SampleScores | None = None) -> pd.DataFrame:
        """On the labels as given, on the checked rows, and on true labels by a random sample."""
        scores = held_out_scores(
            {"as given": dataset.y, "checked": dataset.checked},
            {name: each.values for name, each in self.held_out.items()},
            quantity=dataset.classes is None,
            group=dataset.attribute_codes()[0],
            weights=dataset.weights,
            units=self.units,
        )
        return pd.concat([scores, by_sample.scores()]) if by_sample else scores

    def write_scores(self, dataset: Dataset, path: Path) -> None:
        """By group and class, as `evaluate --out` writes them."""
        classes, own = dataset.class_names or [], [self.held_out[self.method]]
        write_held_out(path, EvalSet(dataset.y, classes, dataset.attribute, own, units=self.units))
