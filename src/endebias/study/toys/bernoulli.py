"""The model of END's Section 4: independent ±1 features, whose chances depend on the true class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata


@dataclass(frozen=True)
class Bernoulli:
    positive: np.ndarray  # each feature's chance of +1 in the class +1
    negative: np.ndarray

    @classmethod
    def random(cls, features: int, margin: float, rng: np.random.Generator) -> Self:
        """Chances within `margin` of neither 0, 1 nor each other, as Theorem 1 asks."""
        gap = rng.uniform(margin, min(2 * margin, 1 - 2 * margin), features)
        low = rng.uniform(margin, 1 - margin - gap)
        rises = rng.random(features) < 0.5
        return cls(low + gap * rises, low + gap * ~rises)

    def sample(
        self, rows: int, noise: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Inputs, observed labels and true labels."""
        true = rng.choice([-1, 1], rows)
        chances = np.where(true[:, None] > 0, self.positive, self.negative)
        inputs = np.where(rng.random(chances.shape) < chances, 1.0, -1.0)
        return inputs, np.where(rng.random(rows) < noise, -true, true), true

    def least_squares(self, noise: float) -> tuple[float, np.ndarray]:
        """The intercept and slopes of least risk (Proposition 1 in Appendix A.2)."""
        gap = self.positive - self.negative
        variance = 1 - ((2 * self.positive - 1) ** 2 + (2 * self.negative - 1) ** 2) / 2
        slopes = (1 - 2 * noise) * gap / variance / (1 + (gap**2 / variance).sum())
        return -(self.positive + self.negative - 1) @ slopes, slopes

    def cue_rank(self, inputs: np.ndarray, true: np.ndarray) -> np.ndarray:
        """The rank, from 0 to 1 within a row's class, of how well its features point to it."""
        score = true * (inputs @ (self.positive - self.negative))
        rank = np.empty(len(true))
        for label in (-1, 1):
            rank[true == label] = rankdata(score[true == label]) / (true == label).sum()
        return rank


def top_rows(
    model: Bernoulli, noise: float, rows: int, share: float, rng: np.random.Generator
) -> list[dict[str, float | str]]:
    """The flipped share and mean cue rank among the rows of highest entropy, and of most loss."""
    inputs, observed, true = model.sample(rows, noise, rng)
    intercept, slopes = model.least_squares(noise)
    output, rank = intercept + inputs @ slopes, model.cue_rank(inputs, true)
    results: list[dict[str, float | str]] = []
    # Entropy falls as the output moves away from 0, and the logistic loss as it nears the label.
    for name, height in (("entropy", -np.abs(output)), ("loss", -observed * output)):
        top = height.argsort()[-max(1, round(share * rows)) :]
        flipped = (observed != true)[top].mean()
        results.append(
            {"by": name, "noise": noise, "flipped": flipped, "cue_rank": rank[top].mean()}
        )
    return results
