"""What the features say of each row's true class, and the flips that this implies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from endebias.crossfit.linear import RIDGES, TIE, Design, best, ridge_path
from endebias.crossfit.softmax import Loss, forward_loss
from endebias.robust.flips.transition import Flips, fit_flips
from endebias.robust.flips.votes import Votes


@dataclass(frozen=True)
class Source:
    """Scores as classes × rows, none of which has seen its own row's label."""

    scores: np.ndarray
    nested: Callable[[], np.ndarray] | None = None  # for each fold, blind to its labels too


@dataclass(frozen=True)
class Evidence:
    sources: list[Source]
    votes: Votes
    unit: np.ndarray  # Rows that share one are not independent.

    @cached_property
    def scores(self) -> np.ndarray:
        return np.array([source.scores for source in self.sources])

    @cached_property
    def flips(self) -> Flips:
        """The likeliest."""
        return fit_flips(self.scores, self.votes)

    @property
    def prior(self) -> np.ndarray:
        return self.flips.prior(self.scores)

    @property
    def posterior(self) -> np.ndarray:
        return self.flips.posterior(self.prior, self.votes)

    def plus(self, *sources: Source) -> Self:
        return replace(self, sources=[*self.sources, *sources])

    def nested(self, folds: int) -> np.ndarray:
        """Folds × sources × classes × rows."""
        each = [s.nested() if s.nested else [s.scores] * folds for s in self.sources]
        return np.array(each).swapaxes(0, 1)


def neighbours_labels(neighbours: csr_array, shares: np.ndarray, design: Design) -> Source:
    def among(rows: np.ndarray) -> np.ndarray:
        return (neighbours @ (shares * rows).T).T / (neighbours @ rows + 1e-9)

    return Source(among(np.ones(shares.shape[1])), lambda: np.array([*map(among, design.trains)]))


def forward_corrected(design: Design, evidence: Evidence, *given: Source) -> Source:
    """A linear model of the true class, trained through the flips, beyond the `given` scores."""
    weights = evidence.votes.weights.astype("f4")
    likelihood = evidence.flips.transition.likelihood(evidence.votes).astype("f4").clip(1e-6)
    offset = sum((source.scores for source in given), np.zeros_like(likelihood))

    def loss(shares: np.ndarray) -> Loss:
        return forward_loss(likelihood, shares * weights)

    held_out = forward_loss(likelihood, weights)
    path = ridge_path(design, loss, offset, lambda s: held_out(s + offset)[0], RIDGES[2:])
    # Among ties the weakest ridge, since a strong one sees only the cue and condemns rare rows.
    fit = [step for step in path if step.loss <= best(path).loss + TIE][-1]
    return Source(fit.held_out, partial(fit.nested, design, loss, offset))
