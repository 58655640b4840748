"""What became of each row's value, and what should stand in its place."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from endebias.robust.quantities.slips import RIGHT, Slip

NEGLIGIBLE = 1e-3  # a chance, which times an absurd value would still drag the mean


@dataclass(frozen=True)
class Rows:
    y: np.ndarray
    checked: np.ndarray  # the true value, or NaN
    attribute: np.ndarray
    weights: np.ndarray

    @property
    def given(self) -> np.ndarray:
        """The values at face value: a check, or else the label."""
        return np.where(np.isnan(self.checked), self.y, self.checked)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Belief:
    slips: list[Slip]  # The first is `RIGHT`.
    chances: np.ndarray  # slips × rows. A placeholder's are all 0.
    surprise: np.ndarray  # the chance that a value is believed, though far from its forecast

    @classmethod
    def in_all(cls, rows: np.ndarray) -> Self:
        """That those rows are right, and the others hold placeholders."""
        return cls([RIGHT], rows[None].astype(float), np.zeros(len(rows)))

    @property
    def wrong(self) -> np.ndarray:
        """Small chances are summed, as 1 minus the rest would round them to nothing."""
        return np.where(self.chances[0] < 0.5, 1 - self.chances[0], self.chances[1:].sum(axis=0))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, chances=self.chances[:, rows], surprise=self.surprise[rows])

    def towards(self, other: Self, share: float) -> Self:
        slips = list(dict.fromkeys(self.slips + other.slips))
        chances = np.zeros((len(slips), self.chances.shape[1]))
        for belief, part in ((self, 1 - share), (other, share)):
            chances[[slips.index(slip) for slip in belief.slips]] += part * belief.chances
        surprise = (1 - share) * self.surprise + share * other.surprise
        return replace(self, slips=slips, chances=chances, surprise=surprise)

    def excusing(self, slips: Iterable[Slip], y: np.ndarray) -> Self:
        """Those slips' rows are taken for surprises, unless their values are absurd."""
        believed, chances = y[self.chances[0] >= np.median(self.chances[0])], self.chances.copy()
        possible = np.abs(y - y.clip(believed.min(), believed.max())) <= 3 * np.ptp(believed)
        excused = [self.slips.index(slip) for slip in slips]
        surprise = chances[excused].sum(axis=0) * possible
        chances[excused] *= ~possible
        chances[0] += surprise
        return replace(self, chances=chances, surprise=surprise)

    def repaired(
        self, rows: Rows, scale: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's expected true value, and its weight: a wild value says nothing of it."""
        named = [at for at, slip in enumerate(self.slips) if slip.factor]
        chances = np.where(self.chances[named] < NEGLIGIBLE, 0, self.chances[named])
        true = rows.y / np.array([self.slips[at].factor for at in named])[:, None]
        known, checked = chances.sum(axis=0), ~np.isnan(rows.checked)
        target = (chances * scale(true)).sum(axis=0) / known.clip(NEGLIGIBLE)
        target = np.where(checked, scale(rows.given), target)
        known = np.where(checked, 1, known)
        return np.where(known > 0, target, np.median(target[known > 0])), known * rows.weights
