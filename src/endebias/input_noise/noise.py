"""The four noise models of Appendix C. X is the precise input, X* its reading, e the error.

Each model is driven by the input that the error is independent of: X in the classical models
and X* in Berkson's. `pair` and `level` take that input, with features on the last axis.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from endebias.core.errors import EndebiasError
from endebias.input_noise.expectation import Expectation, from_classical_error, normal


@dataclass(frozen=True, eq=False, kw_only=True)
class _Shift:
    variance: ArrayLike
    mean: ArrayLike = 0.0

    def level(self, inputs: np.ndarray) -> float:
        """D = E‖X* − X‖², with the squared mean that the paper's formula leaves out."""
        mean, covariance = self._moments(inputs.shape[-1])
        return float(np.trace(covariance) + mean @ mean)

    def _shifted(self, inputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        mean, covariance = self._moments(inputs.shape[-1])
        error = normal(covariance, (inputs.size // len(mean), len(mean)), rng)
        return inputs + mean + error.reshape(inputs.shape)

    def _moments(self, features: int) -> tuple[np.ndarray, np.ndarray]:
        mean = _numbers("mean", self.mean, [(), (features,)])
        variance = _numbers("variance", self.variance, [(), (features,), (features, features)])
        covariance = variance if variance.ndim == 2 else variance * np.eye(features)
        negative = np.linalg.eigvalsh(covariance).min() < -1e-12 * covariance.max()
        if negative or covariance.diagonal().min() < 0 or not np.allclose(covariance, covariance.T):
            raise EndebiasError(
                "The noise's variance cannot be negative, and as a matrix must be symmetric and "
                f"positive semi-definite; got {self.variance!r}."
            )
        return np.broadcast_to(mean, features), covariance


class Additive(_Shift):
    """X* = X + e. `variance` is one number, one for each column, or a covariance matrix."""

    def pair(self, inputs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(X, X*), with a Gaussian error."""
        return inputs, self._shifted(inputs, rng)

    def calibrate(self, readings: np.ndarray) -> Expectation:
        mean, covariance = self._moments(readings.shape[-1])
        return from_classical_error(readings - mean, covariance)


class Berkson(_Shift):
    """X = X* + e. `variance` is one number, one for each column, or a covariance matrix."""

    def pair(self, inputs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return self._shifted(inputs, rng), inputs

    def calibrate(self, readings: np.ndarray) -> Expectation:
        mean, covariance = self._moments(readings.shape[-1])
        return Expectation(readings + mean, covariance)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Factor:
    variance: float

    def __post_init__(self) -> None:
        if _numbers("variance", self.variance, [()]) < 0:
            raise EndebiasError(f"The noise's variance cannot be negative; got {self.variance}.")

    def level(self, inputs: np.ndarray) -> float:
        """D = E‖X* − X‖², with the second moment taken from `inputs`."""
        return float(self.variance * np.vecdot(inputs, inputs).mean())

    def _scaled(self, inputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return inputs * rng.normal(1, np.sqrt(self.variance), (*inputs.shape[:-1], 1))

    def _scatter(self, readings: np.ndarray) -> np.ndarray:
        return self.variance * readings.mT @ readings / readings.shape[1]


class Multiplicative(_Factor):
    """X* = X·e, with one factor of mean 1 for a whole row."""

    def pair(self, inputs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return inputs, self._scaled(inputs, rng)

    def calibrate(self, readings: np.ndarray) -> Expectation:
        return from_classical_error(readings, self._scatter(readings) / (1 + self.variance))


class BerksonMultiplicative(_Factor):
    """X = X*·e, with one factor of mean 1 for a whole row."""

    def pair(self, inputs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return self._scaled(inputs, rng), inputs

    def calibrate(self, readings: np.ndarray) -> Expectation:
        return Expectation(readings, self._scatter(readings))


NoiseModel = Additive | Berkson | Multiplicative | BerksonMultiplicative


def _numbers(name: str, value: ArrayLike, shapes: list[tuple[int, ...]]) -> np.ndarray:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all():
        raise EndebiasError(f"The noise's {name} must hold finite numbers; got {value!r}.")
    if numbers.shape not in shapes:
        allowed = " or ".join(f"of shape {shape}" if shape else "one number" for shape in shapes)
        raise EndebiasError(
            f"The noise's {name} must be {allowed}, to match the columns; got {numbers.shape}."
        )
    return numbers.astype(float)
