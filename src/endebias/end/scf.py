"""END's spurious-cue-free (SCF) set: the upper tail of a Gamma fitted to uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from endebias.core.errors import EndebiasError


def uncertainty(snapshots: np.ndarray) -> np.ndarray:
    """From outputs (snapshots, rows, classes), the entropy of each row's mean logits.

    With one output, a regression, it is the variance over snapshots: a Gaussian's entropy
    rises with its variance but can be negative, which no Gamma fits.
    """
    snapshots = snapshots.astype(np.float64)
    if snapshots.shape[-1] == 1:
        return snapshots[..., 0].var(axis=0)
    return special.entr(special.softmax(snapshots.mean(axis=0), axis=-1)).sum(axis=-1)


@dataclass(frozen=True)
class Gamma:
    shape: float
    scale: float

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """By the method of moments."""
        mean, variance = values.mean(), values.var()
        if not variance > (1e-9 * mean) ** 2:
            raise EndebiasError(
                "Every row has the same uncertainty, so no Gamma fits and no row stands out. "
                "The identifier's snapshots are constant: take at least two, or raise its lr."
            )
        return cls(mean**2 / variance, variance / mean)

    def cutoff(self, tau: float) -> float:
        """The value whose survival function is `tau`."""
        return float(special.gammainccinv(self.shape, tau) * self.scale)

    def tails(self, values: np.ndarray, taus: Sequence[float]) -> np.ndarray:
        """A mask (taus, rows) of the values above each τ's cutoff."""
        return np.array([values > self.cutoff(tau) for tau in taus])


def select(values: np.ndarray, taus: Sequence[float]) -> np.ndarray:
    """A mask (taus, rows) of the SCF set for each τ. Some may be empty, but not all."""
    gamma = Gamma.fit(values)
    sets = gamma.tails(values, taus)
    if not sets.any():
        needed = special.gammaincc(gamma.shape, values.max() / gamma.scale)
        raise EndebiasError(
            f"The SCF set is empty for every τ in {list(taus)}: entropy is bounded and a Gamma "
            f"is not. The most uncertain row needs τ above {needed:.3g}."
        )
    return sets
