"""How right values scatter around a forecast: skewed and long-tailed, but with one peak.

On the scale asinh(y / bend), which runs from linear to logarithmic, they follow the generalised
logistic distribution of type IV. That family holds or approaches the normal, log-normal, gamma,
Weibull and Pareto distributions. It is log-concave, so it cannot pass off a second peak as a tail.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

# The logarithm of the bend; the centre's offset and slope; the same for the width's logarithm;
# and the logarithms of the two tails' shapes.
START = np.array([-1.0, 0, 0, 0, 0, 1, 1])
BOUNDS = [(-10, 4), (-9, 9), (-9, 9), (-4, 3), (-1.5, 1.5), (-1.5, 5), (-1.5, 5)]
HEAVIEST_TAIL = 2.0  # Pareto's index. Any heavier, and squared error would have no mean.


def spread(values: np.ndarray) -> float:
    """The standard deviation if they are normal. Neither a fifth of wild ones nor ties move it."""
    distances = np.abs(values - np.median(values))
    return 1.48 * np.median(distances[distances > 0]) if distances.any() else 1.0


@dataclass(frozen=True)
class Skewed:
    """`theta` may have further axes, to try several settings at once."""

    size: float  # of a usual value
    middle: float  # of the forecasts
    variety: float  # their spread
    error: float  # the spread of the values around them
    theta: np.ndarray

    @classmethod
    def around(cls, forecast: np.ndarray, y: np.ndarray) -> Self:
        """Its units come from the data, so that every parameter is of order one."""
        size = np.median(np.abs(y[y != 0])) if y.any() else 1.0
        error = max(spread(y - forecast), 1e-3 * spread(y))
        return cls(size, np.median(forecast), max(forecast.std(), 1e-3 * error), error, START)

    def at(self, theta: np.ndarray) -> Self:
        return replace(self, theta=theta)

    def log_density(self, y: np.ndarray, forecast: np.ndarray) -> np.ndarray:
        (p, q), (centre, width) = np.exp(self.theta[5:]), self._place(forecast)
        w = np.log(p / q) + (self._straighten(y) - centre) / width
        slope = np.sqrt((self._bend**2 + self.size**2) / (self._bend**2 + y**2)) / width
        softplus = w.clip(0) + np.log1p(np.exp(-np.abs(w).clip(max=50)))
        return p * w - (p + q) * softplus - special.betaln(p, q) + np.log(slope)

    def residual(self, y: np.ndarray, forecast: np.ndarray) -> np.ndarray:
        """Standardised, so that it has one distribution in all rows."""
        centre, width = self._place(forecast)
        return (self._straighten(y) - centre) / width

    def value(self, residual: float, forecast: np.ndarray) -> np.ndarray:
        centre, width = self._place(forecast)
        straight = (centre + width * residual) / np.hypot(self._bend, self.size)
        return np.sinh(straight.clip(-90, 90)) * self._bend

    @property
    def _bend(self) -> np.ndarray:
        return self.size * np.exp(self.theta[0])

    def _straighten(self, y: np.ndarray) -> np.ndarray:
        """With a slope of one at a usual value."""
        return np.arcsinh(y / self._bend) * np.hypot(self._bend, self.size)

    def _place(self, forecast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, offset, slope, width, widening, p, q = self.theta
        high = np.tanh((forecast - self.middle) / (2 * self.variety)) * 2
        centre = self._straighten(forecast) + self.error * (offset + slope * high)
        width = self.error * np.exp(width + widening * high) / np.sqrt(np.exp(-p) + np.exp(-q))
        widest = np.exp(q) * np.hypot(self._bend, self.size) / HEAVIEST_TAIL
        return centre, width / np.sqrt(np.hypot(1, np.square(width / widest)))  # A smooth minimum.
