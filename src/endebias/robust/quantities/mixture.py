"""The given values as a mixture of right ones, slips by a factor, and values that are just far."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize, stats

from endebias.robust.quantities.skewed import BOUNDS, Skewed

FAR = 6.0  # usual errors: the least distance at which far values centre
MOST_ROWS = 3000  # to fit on; the chances cover all
RIVALS = (4 / 3) ** np.array([-4, -3, -2, -1, 1, 2, 3, 4])  # other factors, relative to a slip's
LIKELY, SURE = 2.0, 3.0  # gains in log-likelihood
MISFIT = 0.02  # a further gain for each accused row: among many rows, any misfit is significant
UNTRACED = 0.3  # and for each whose last digit should be an extra zero, but is not
RARELY = 0.02  # how often a check shows something else than a row's component stands for
STEP = 1e-5  # of a finite difference


@dataclass(frozen=True)
class Values:
    """The rows that the mixture explains."""

    y: np.ndarray
    forecast: np.ndarray  # from fits that have not seen the row
    blur: np.ndarray  # what rounding may have taken from the true value
    checked: np.ndarray  # from `checked_factors`
    extra_zero: np.ndarray
    weights: np.ndarray

    def sample(self, rng: np.random.Generator) -> Self:
        """Weighted to stand for all rows. The extreme and the checked ones are among them."""
        ranks = stats.rankdata(self.y - self.forecast, "ordinal")
        from_end = np.minimum(ranks, len(ranks) + 1 - ranks)
        chance = (MOST_ROWS / np.minimum(len(ranks), 50 * from_end)).clip(max=1)
        chance[~np.isnan(self.checked)] = 1
        kept = rng.random(len(ranks)) < chance
        parts = vars(self) | {"weights": self.weights / chance}
        return type(self)(**{name: part[kept] for name, part in parts.items()})


@dataclass(frozen=True)
class Mixture:
    """Its components are: right, far too high, far too low, and then a slip for each factor."""

    right: Skewed
    factors: np.ndarray
    odds: np.ndarray  # of each component after the first, against a right value
    reach: float = 0.5  # the logarithm of how much further than `FAR` the far values lie
    traced: float = 0.9  # the share of the decimal slips that leave an extra zero

    @classmethod
    def first_guess(cls, values: Values, factors: list[float], too_high: float) -> Self:
        """It is bold, since a long tail that has once taken errors in does not let them go."""
        odds = [too_high, 0.01, *(0.1 if factor == 10 else 0.005 for factor in factors)]
        return cls(Skewed.around(values.forecast, values.y), np.array(factors), np.array(odds))

    def without(self, slips: np.ndarray) -> Self:
        """Their rows are far ones instead."""
        far = self.odds[:2] + [self.factors > 1, self.factors < 1] @ (self.odds[2:] * slips)
        return replace(self, factors=self.factors[~slips], odds=np.r_[far, self.odds[2:][~slips]])

    def explain(self, values: Values) -> tuple[np.ndarray, float]:
        """Each component's chance in each row, and the log-likelihood of all."""
        return _mix(self.odds, self._log_densities(values), values.weights)

    def fitted(self, values: Values, hold_reach: bool = False) -> "Mixture":
        """By maximum likelihood, over the odds' square roots, whose curvature is nearly even."""
        count, total, before = len(BOUNDS), values.weights.sum(), self.explain(values)[1]

        def unpack(packed: np.ndarray) -> "Mixture":
            right, (reach, traced), roots = np.split(packed, [count, count + 2])
            return Mixture(self.right.at(right), self.factors, roots**2 / 4, reach, traced)

        def loss(packed: np.ndarray) -> tuple[float, np.ndarray]:
            chances, likelihood = (mixture := unpack(packed)).explain(values)
            gradient = mixture._gradient(values, chances * values.weights / total)
            return (before - likelihood) / total, -gradient

        start = np.array([*self.right.theta, self.reach, self.traced, *2 * np.sqrt(self.odds)])
        reach = (self.reach, self.reach) if hold_reach else (0, 12)
        bounds = [*BOUNDS, reach, (0, 0.99), *[(0.4 / np.sqrt(total), 1.9)] * len(self.odds)]
        options = {"ftol": 0.005 / len(values.y), "maxiter": 60}
        return unpack(optimize.minimize(loss, start, jac=True, bounds=bounds, options=options).x)

    def gains(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """How much better each slip explains its rows than nothing does, and than other factors."""
        densities, odds, weights = self._log_densities(values), self.odds, values.weights
        whole, found = _mix(odds, densities, weights)[1], np.empty((2, len(self.factors)))
        for at, factor in enumerate(self.factors):
            rest, others = np.delete(densities, 3 + at, axis=0), np.delete(odds, 2 + at)
            rivals = self._slipped(values, factor * RIVALS, traced=0)
            found[0, at] = _mix(others, rest, weights)[1]
            found[1, at] = max(
                _mix(np.r_[others, odds[2 + at]], np.vstack([rest, rival]), weights)[1]
                for rival in rivals
            )
        return whole - found[0], whole - found[1]

    def _log_densities(self, values: Values) -> np.ndarray:
        """Components × rows. A check only says which slip it was, or that there was an error."""
        shown, distance = values.checked, values.y - values.forecast
        right = self.right.log_density(values.y + values.blur, values.forecast)
        far = self._far(values, self.reach) + np.log(RARELY) * ((shown != 1) & (np.abs(shown) > 0))
        return np.vstack([
            right + np.log(RARELY) * (np.abs(shown - 1) > 0) * np.where(shown == 0, 1, 2),
            np.where([distance >= 0, distance < 0], far, -np.inf),
            self._slipped(values, self.factors, self.traced),
        ])  # fmt: skip

    def _slipped(self, values: Values, factors: np.ndarray, traced: float) -> np.ndarray:
        factors, shown = factors[:, None], values.checked
        found = self.right.log_density(values.y / factors + values.blur, values.forecast)
        found += (factors % 10 == 0) * np.log1p(traced * (values.extra_zero - 1))
        possible = np.isnan(shown) | (shown == 1) | (shown == factors)
        return np.where(possible, found - np.log(np.abs(factors)), -np.inf)

    def _far(self, values: Values, reach: float) -> np.ndarray:
        """The distance's logarithm has tails so heavy that no value is too absurd for it."""
        distance = np.abs(values.y - values.forecast) + 1e-3 * self.right.error
        beyond = 2 * (np.log(distance / (FAR * self.right.error)) - reach)
        return np.log(2 / distance) - 1.5 * np.log(2 + beyond**2)

    def _gradient(self, values: Values, mass: np.ndarray) -> np.ndarray:
        """Fisher's identity: that of the complete likelihood, with the chances held still."""
        factors, traceable = np.r_[1, self.factors], mass[3:][self.factors % 10 == 0].sum(axis=0)
        slip, row = np.nonzero((scaled := np.delete(mass, [1, 2], axis=0)) > 1e-4 / mass.shape[1])
        nudged = self.right.theta[:, None] + STEP * np.eye(len(BOUNDS), len(BOUNDS) + 1)
        true = values.y[row] / factors[slip] + values.blur[row]
        moved = self.right.at(nudged[..., None]).log_density(true, values.forecast[row])
        further = self._far(values, self.reach + STEP) - self._far(values, self.reach)
        return np.r_[
            (moved[:-1] - moved[-1]) @ scaled[slip, row] / STEP,
            further @ mass[1:3].sum(axis=0) / STEP,
            traceable @ ((values.extra_zero - 1) / (1 + self.traced * (values.extra_zero - 1))),
            (mass[1:].sum(axis=1) / self.odds - 1 / (1 + self.odds.sum())) * np.sqrt(self.odds),
        ]


def best_mixture(values: Values, factors: list[float]) -> tuple[Mixture, np.ndarray]:
    """With only the slips that the data call for, and whether each of them is beyond doubt.

    A slip is beyond doubt if neither a longer tail nor any other factor explains its rows.
    """
    # Far values can pass for slips' rows, and must clearly do better to take them.
    named, far = (Mixture.first_guess(values, factors, odds).fitted(values) for odds in (1e-6, 0.1))
    mixture = far if far.explain(values)[1] > named.explain(values)[1] + SURE else named
    while True:
        (chances, whole), (alone, exact) = mixture.explain(values), mixture.gains(values)
        misfit = MISFIT * chances[3:] @ values.weights
        if not (idle := (alone < LIKELY + misfit) | (exact < -LIKELY)).any():
            tails = [mixture.without(slip) for slip in np.eye(len(alone), dtype=bool)]
            alone = whole - np.array([t.fitted(values, True).explain(values)[1] for t in tails])
            if not (idle := alone < LIKELY + misfit).any():
                break
        mixture = mixture.without(idle).fitted(values)
    untraced = UNTRACED * (mixture.factors % 10 == 0) * (chances[3:] @ (values.extra_zero == 0))
    return mixture, np.minimum(alone, exact - untraced) > SURE + misfit


def _mix(odds: np.ndarray, densities: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    joint = densities + np.log(np.r_[1, odds] / (1 + odds.sum()))[:, None]
    top = joint.max(axis=0)
    total = (scaled := np.exp((joint - top).clip(-50))).sum(axis=0)
    return scaled / total, (top + np.log(total)) @ weights
