"""95% intervals: of a proportion, of a mean loss, and of the worst of several scores.

Rows may have `weights`, and `units` that number the people they belong to. One person's rows tend
to agree, so they are worth fewer independent rows than there are.

The least of several estimates is too low on average, since bad luck is among the ways to come
last. So a bound that picking favours is widened for the number of contenders (Bonferroni). The
other needs nothing: it holds whenever it does for the one that is truly worst. These are
intersection bounds, as in Chernozhukov, Lee and Rosen (2013).
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import stdtrit

TAIL = 0.025
Z = stats.norm.isf(TAIL)
DRAWS = 1000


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
    def wilson(cls, hits: Any, trials: Any) -> Self:
        with np.errstate(invalid="ignore"):
            half = Z * np.sqrt(hits * (trials - hits) / trials + Z**2 / 4)
            ends = ((hits + Z**2 / 2 + side * half) / (trials + Z**2) for side in (-1, 1))
            return cls(hits / trials, *(end.clip(0, 1) for end in ends))

    def at(self, where: Any) -> "Interval":
        return Interval(*(part[where] for part in self))

    def as_json(self) -> dict[str, float | None]:
        return {k: float(v) if np.isfinite(v) else None for k, v in self._asdict().items()}

    def __neg__(self) -> "Interval":
        return Interval(-self.estimate, -self.high, -self.low)

    def among(self, number: int) -> "Interval":
        """Wide enough for a `number` of such intervals to hold together."""
        wider = stats.norm.isf(TAIL / max(number, 1)) / Z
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


class MeanLoss(NamedTuple):
    """Each model's mean loss on the same rows. Their errors follow Student's distribution."""

    estimate: np.ndarray
    covariance: np.ndarray
    freedom: float

    @classmethod
    def of(cls, losses: np.ndarray, weights: np.ndarray, units: np.ndarray) -> Self:
        """`losses` are models × rows."""
        shares, units = weights / weights.sum(), pd.factorize(units)[0]
        estimate, freedom = losses @ shares, units.max()
        sums = np.array([np.bincount(units, shares * d) for d in losses - estimate[:, None]])
        return cls(estimate, sums @ sums.T * (1 + 1 / max(freedom, 1)), freedom)

    def interval(self) -> Interval:
        """For the mean's logarithm, since losses are skewed. One person alone bounds nothing."""
        if not self.freedom:
            return Interval(self.estimate, 0 * self.estimate, np.inf + self.estimate)
        relative = np.sqrt(self.covariance.diagonal()) / self.estimate.clip(np.finfo(float).tiny)
        factor = np.exp(_student(self.freedom) * relative)
        return Interval(self.estimate, self.estimate / factor, self.estimate * factor)

    def errors(self, rng: np.random.Generator) -> np.ndarray:
        """Draws × models, of how far the estimates may be off."""
        spread = self.covariance if self.freedom else np.diag(self.estimate**2)
        noise = rng.multivariate_normal(0 * self.estimate, spread, DRAWS, check_valid="ignore")
        freedom = np.clip(self.freedom, 1, 1e6)
        return noise * np.sqrt(freedom / rng.chisquare(freedom, (DRAWS, 1)))


def effective_rows(values: np.ndarray, weights: np.ndarray, units: np.ndarray) -> float:
    """How many independent rows would give as precise a mean (Korn and Graubard 1998).

    It is at most the number of rows, and at least the number of people.
    """
    shares, units = weights / weights.sum(), pd.factorize(units)[0]
    rows, people = 1 / (shares**2).sum(), 1 / (np.bincount(units, shares) ** 2).sum()
    deviations, freedom = values - shares @ values, units.max()
    spread, variance = shares @ deviations**2, (np.bincount(units, shares * deviations) ** 2).sum()
    if spread < 1e-20 or not freedom:
        return people
    doubt = (
        _student(len(values) - 1) / _student(freedom)
    ) ** 2  # Few people give a rough variance.
    return max(people, doubt * spread / max(variance, spread / rows))


def paired_interval(differences: np.ndarray) -> tuple[float, float]:
    """Student's 95% interval for the mean."""
    if len(differences) < 2:
        return np.nan, np.nan
    half = _student(len(differences) - 1) * stats.sem(differences)
    return differences.mean() - half, differences.mean() + half


def _student(freedom: float) -> float:
    return stdtrit(freedom, 1 - TAIL)
