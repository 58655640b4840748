"""The data of Section 4.2: an input from N(1, 1), its error, and a label from σ(10x + 1)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from endebias.core.seeds import derive
from endebias.input_noise.linear.solver import Rows, decision
from endebias.input_noise.noise import Additive, Berkson
from endebias.study.input_noise.scores import percent_scores
from endebias.study.input_noise.settings import Design


def positive_probability(inputs: np.ndarray) -> np.ndarray:
    return expit(10 * inputs[..., 0] + 1)


@dataclass(frozen=True)
class Sample:
    """The same rows, measured both ways."""

    precise: Rows
    noisy: Rows


@dataclass(frozen=True)
class Case:
    model: str
    number: int
    mean: float
    deviation: float
    repetitions: int
    seed: int

    @property
    def noise(self) -> Additive | Berkson:
        kind = Additive if self.model == "additive" else Berkson
        return kind(mean=self.mean, variance=self.deviation**2)

    def stream(self, *purpose: str) -> np.random.Generator:
        """All cases share their random numbers, so they differ only by their noise."""
        return np.random.default_rng(derive(self.seed, "input noise", *purpose))

    def draw(self, purpose: str, rows: int) -> Sample:
        # With rows as the first axis, a larger sample begins with the smaller one.
        inputs = self.stream(purpose, "input").normal(1, 1, (rows, self.repetitions, 1))
        pair = self.noise.pair(inputs, self.stream(purpose, "error"))
        chance = self.stream(purpose, "label").random((rows, self.repetitions))
        labels = (chance < positive_probability(pair[0])).T.copy()
        return Sample(*(Rows(values.swapaxes(0, 1).copy(), labels) for values in pair))


def cases(design: Design, seed: int) -> Iterator[Case]:
    for model, errors in (("additive", design.additive), ("berkson", design.berkson)):
        for number, (mean, deviation) in enumerate(errors, 1):
            yield Case(model, number, mean, deviation, design.repetitions, seed)


def score(coefficients: np.ndarray, test: Rows) -> dict[str, np.ndarray]:
    return percent_scores(decision(coefficients, test.inputs) >= 0, test.labels)


def mean_and_error(values: np.ndarray) -> dict[str, float]:
    return {"value": values.mean(), "standard_error": values.std(ddof=1) / len(values) ** 0.5}
