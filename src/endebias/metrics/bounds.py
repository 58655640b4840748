"""Intervals for the worst of several scores, and for the gap between the best and the worst.

The least of several estimates is too low on average, since bad luck is among the ways to come
last. So a bound that picking favours is widened for the number of contenders (Bonferroni). The
other needs nothing: it holds whenever it does for the one that is truly worst. These are
intersection bounds, as in Chernozhukov, Lee and Rosen (2013).
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.stats import norm

TAIL = 0.025


class Interval(NamedTuple):
    """Of one score, or of an array of them."""

    estimate: Any
    low: Any
    high: Any

    @classmethod
    def around(cls, estimate: Any, draws: np.ndarray) -> Self:
        """A draw in which a cell has no rows says nothing about its score."""
        draws = np.where(np.isnan(draws), estimate, draws)
        low, high = np.quantile(draws, [TAIL, 1 - TAIL], axis=0)
        return cls(estimate, np.minimum(low, estimate), np.maximum(high, estimate))

    @classmethod
    def wilson(cls, hits: np.ndarray, trials: np.ndarray) -> Self:
        z = norm.isf(TAIL)
        with np.errstate(invalid="ignore"):
            half = z * np.sqrt(hits * (trials - hits) / trials + z**2 / 4)
            ends = ((hits + z**2 / 2 + side * half) / (trials + z**2) for side in (-1, 1))
            return cls(hits / trials, *(end.clip(0, 1) for end in ends))

    def at(self, where: Any) -> "Interval":
        return Interval(*(part[where] for part in self))

    def as_json(self) -> dict[str, float | None]:
        return {k: None if np.isnan(v) else float(v) for k, v in self._asdict().items()}

    def __neg__(self) -> "Interval":
        return Interval(-self.estimate, -self.high, -self.low)

    def among(self, number: int) -> "Interval":
        """Wide enough for a `number` of such intervals to hold together."""
        wider = norm.isf(TAIL / max(number, 1)) / norm.isf(TAIL)
        return Interval(*(self.estimate + wider * (part - self.estimate) for part in self))

    def within(self, low: float, high: float) -> "Interval":
        return Interval(*(np.clip(part, low, high) for part in self))

    def contenders(self) -> np.ndarray:
        """Those that may be the least."""
        return np.flatnonzero(~(self.low > self.high.min()))

    def least(self, counted: Any = slice(None)) -> "Interval":
        """Of those `counted`. The others may count, so they can only lower the lower bound."""
        sure = self.at(counted)
        high = sure.among(len(sure.contenders())).high
        return Interval(sure.estimate.min(), self.low.min(), high.min())

    def gap(self) -> "Interval":
        """The greatest less the least, for independent scores."""
        if len(self.estimate) < 2:
            return Interval(0.0, np.nan, np.nan)
        best, worst = (-self).contenders()[:, None], self.contenders()
        different = best != worst
        below, above = self.estimate - self.low, self.high - self.estimate
        gaps = self.estimate[best] - self.estimate[worst]
        low = gaps - np.hypot(below[best], above[worst])  # Newcombe's square-and-add
        pairs = Interval(gaps, low, gaps + np.hypot(above[best], below[worst])).at(different)
        low = pairs.among(different.sum()).low.max()
        return Interval(np.ptp(self.estimate), max(low, 0.0), pairs.high.max())
