"""What the features say of each row's true class, and the flips that this implies."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from endebias.crossfit.design import Design
from endebias.crossfit.learners.linear import SOFTMAX_PENALTIES, softmax_path
from endebias.crossfit.softmax import TIE, forward_loss, logits
from endebias.robust.flips.transition import Flips, fit_flips
from endebias.robust.flips.votes import Votes


@dataclass(frozen=True)
class Evidence:
    sources: list[np.ndarray]  # scores as classes × rows, none of which has seen its row's label
    votes: Votes

    @cached_property
    def flips(self) -> Flips:
        return fit_flips(np.array(self.sources), self.votes)

    @cached_property
    def prior(self) -> np.ndarray:
        return self.flips.prior(np.array(self.sources))

    @cached_property
    def posterior(self) -> np.ndarray:
        return self.flips.posterior(self.prior, self.votes)

    def plus(self, *sources: np.ndarray) -> Self:
        return replace(self, sources=[*self.sources, *sources])


def forward_corrected(design: Design, evidence: Evidence, offset: np.ndarray) -> np.ndarray:
    """A linear model's held-out scores of the true class, trained through the flips."""
    weights, trains = evidence.votes.weights.astype("f4"), design.folds.trains
    likelihood = evidence.flips.transition.likelihood(evidence.votes).astype("f4").clip(1e-6)
    shares = (trains / trains.sum(axis=1, keepdims=True))[:, None].astype("f4")
    held_out = forward_loss(likelihood, weights)
    thetas, losses = softmax_path(
        design,
        forward_loss(likelihood, shares * weights),
        offset,
        lambda scores: held_out(scores + offset)[0],
        SOFTMAX_PENALTIES[2:],
    )
    # Among ties the weakest penalty, since a strong one sees only the cue and condemns rare rows.
    theta = thetas[np.flatnonzero(losses <= losses.min() + TIE)[-1]]
    return design.folds.held_out(logits(design.Z, theta))
