"""Given values as a mixture of right ones and slips, fitted by maximum likelihood."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize

from endebias.robust.quantities.skewed import BOUNDS, Skewed
from endebias.robust.quantities.slips import RIGHT, WILD, Slip

FAR = 6.0  # usual errors: the least distance at which wild values centre
MOST_ODDS = 0.9  # of one slip against a right value
STEP = 1e-5  # of a finite difference
IMPOSSIBLE = -1e4  # a log-density


@dataclass(frozen=True)
class Values:
    """The rows that the mixture explains."""

    y: np.ndarray
    forecast: np.ndarray  # from fits that have not seen the row
    blur: np.ndarray  # what rounding may have taken from the true value
    checked: np.ndarray  # the slip's factor, as in `Slip`, where a check has told it; else NaN
    digit: np.ndarray  # the log odds that the last digit gives to a tenfold slip
    weights: np.ndarray
    exposure: np.ndarray  # each row's odds of a slip, relative to the usual

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Mixture:
    right: Skewed
    odds: dict[Slip, float]  # against a right value
    floor: float  # the odds of a wild value, which even a sceptic allows
    reach: float = 0.5  # the logarithm of how much further than `FAR` those lie

    @property
    def slips(self) -> list[Slip]:
        return [RIGHT, *WILD, *(slip for slip in self.odds if slip.factor)]

    def without(self, *slips: Slip) -> Self:
        return replace(self, odds={s: odds for s, odds in self.odds.items() if s not in slips})

    def joint(self, values: Values) -> np.ndarray:
        """Slips × rows: the logarithm of the chance of each slip, times its density."""
        odds = self._odds(values)
        return np.log(odds / odds.sum(axis=0)) + self.log_densities(values, self.slips)

    def log_likelihoods(self, values: Values) -> np.ndarray:
        return _normalise(self.joint(values))[1]

    def posterior(self, values: Values) -> np.ndarray:
        return _normalise(self.joint(values))[0]

    def log_densities(self, values: Values, slips: list[Slip]) -> np.ndarray:
        factors, sides = np.array([(slip.factor, slip.side) for slip in slips]).T[..., None]
        found, named = np.empty((len(slips), len(values.y))), factors[:, 0] != 0
        true = values.y / factors[named] + values.blur
        found[named] = self.right.log_density(true, values.forecast) - np.log(abs(factors[named]))
        on_its_side = sides[~named] * (values.y - values.forecast) >= 0
        found[~named] = np.where(on_its_side, self._wild(values, self.reach), IMPOSSIBLE)
        found += (factors == 10) * values.digit
        # Whatever a check showed to be wrong, it may also be taken for a wild value.
        shown = np.where(factors == 0, values.checked != 1, values.checked == factors)
        return np.where(shown | np.isnan(values.checked), found, IMPOSSIBLE)

    def fitted(self, values: Values) -> "Mixture":
        """Over the odds' square roots, whose curvature hardly depends on their size."""
        free, count = list(self.odds), len(BOUNDS)
        shares, before = values.weights / values.weights.sum(), self.log_likelihoods(values)

        def unpack(packed: np.ndarray) -> "Mixture":
            odds = dict(zip(free, packed[count + 1 :] ** 2 / 4, strict=True))
            return replace(
                self, right=self.right.at(packed[:count]), reach=packed[count], odds=odds
            )

        def loss(packed: np.ndarray) -> tuple[float, np.ndarray]:
            mixture = unpack(packed)
            posterior, likelihoods = _normalise(mixture.joint(values))
            return shares @ (before - likelihoods), -mixture._gradient(values, posterior * shares)

        start = np.array([*self.right.theta, self.reach, *2 * np.sqrt([*self.odds.values()])])
        bounds = [*BOUNDS, (0, 12), *[(1e-3, 2 * np.sqrt(MOST_ODDS))] * len(free)]
        options = {"ftol": 0.005 / len(shares), "maxiter": 60}
        return unpack(optimize.minimize(loss, start, jac=True, bounds=bounds, options=options).x)

    def _odds(self, values: Values) -> np.ndarray:
        odds = np.array([self.odds.get(slip, 0) for slip in self.slips])[:, None] * values.exposure
        odds[0], odds[1:3] = 1, odds[1:3] + self.floor
        return odds

    def _wild(self, values: Values, reach: float) -> np.ndarray:
        """The distance's logarithm has tails so heavy that no value is too absurd for it."""
        distance = np.abs(values.y - values.forecast) + 1e-3 * self.right.error
        beyond = 2 * (np.log(distance / (FAR * self.right.error)) - reach)
        return np.log(2 / distance) - 1.5 * np.log(2 + beyond**2)

    def _gradient(self, values: Values, mass: np.ndarray) -> np.ndarray:
        """Fisher's identity: that of the complete likelihood, with the posterior held still."""
        factors = np.array([slip.factor for slip in self.slips])
        slip, row = np.nonzero((mass > 1e-4 / mass.shape[1]) & (factors != 0)[:, None])
        nudged = self.right.theta[:, None] + STEP * np.eye(len(BOUNDS), len(BOUNDS) + 1)
        true = values.y[row] / factors[slip] + values.blur[row]
        moved = (
            self.right.at(nudged[..., None]).log_density(true, values.forecast[row])
            @ mass[slip, row]
        )
        further = self._wild(values, self.reach + STEP) - self._wild(values, self.reach)
        odds = self._odds(values)
        by_odds = (mass / odds - mass.sum(axis=0) / odds.sum(axis=0)) @ values.exposure
        rates = [by_odds[self.slips.index(s)] * np.sqrt(each) for s, each in self.odds.items()]
        return np.array(
            [*(moved[:-1] - moved[-1]) / STEP, further @ mass[1:3].sum(axis=0) / STEP, *rates]
        )


def _normalise(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = joint.max(axis=0)
    total = (scaled := np.exp((joint - top).clip(-50))).sum(axis=0)
    return scaled / total, top + np.log(total)
