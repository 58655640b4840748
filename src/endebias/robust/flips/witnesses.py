"""Gather witnesses to each row's true class, and infer the flips from them."""

import numpy as np
from scipy import sparse

from endebias.robust.flips.model import Flips, fit_flips
from endebias.robust.flips.risk import flip_risk
from endebias.robust.flips.votes import Votes
from endebias.robust.learners.base import Design
from endebias.robust.learners.linear import SKILL, TIE, fold_weights, ridge_path
from endebias.robust.learners.softmax import noisy_label_loss
from endebias.robust.rows import Rows

MOST_CLASSES_TO_REFIT = 30  # a flip between two of more classes is too rare to bend a model


class Witnesses:
    """The learner's held-out scores, and the labels of each row's neighbours."""

    def __init__(
        self,
        rows: Rows,
        design: Design,
        scores: np.ndarray,
        linear: bool,
        neighbours: sparse.csr_array | None,
        groups: np.ndarray | None,
    ) -> None:
        self.design, self.refits = design, linear and rows.classes <= MOST_CLASSES_TO_REFIT
        self.votes = Votes.of(rows, groups)
        nearby = [] if neighbours is None else [(neighbours @ rows.shares.T).T]
        flips = fit_flips([scores, *nearby], self.votes)
        risk = flip_risk(design, rows.labels, flips.belief.argmax(axis=0)) if nearby else None
        if risk is not None:
            risky = fit_flips([scores, *nearby], votes := Votes.of(rows, groups, risk))
            # Disputes also gather where classes overlap, but the witnesses explain those.
            if flips.surprise - risky.surprise > SKILL:
                self.votes, flips = votes, risky
        if self.refits:
            flips = fit_flips([self._through(flips, np.zeros_like(scores)), *nearby], self.votes)
        self.flips = flips

    def given(self, hint: np.ndarray, with_core: bool = False) -> Flips:
        """With two more: what the cue says, and a model of what the other features say."""
        core = [self._through(self.flips, hint)] if self.refits or with_core else []
        return fit_flips([*self.flips.witnesses, hint, *core], self.votes)

    def _through(self, flips: Flips, hint: np.ndarray) -> np.ndarray:
        """Held-out scores of a linear model of the true class, trained through the flips."""
        votes = self.votes
        log_likelihood = flips.rates.log_likelihood(votes) + votes.allowed
        likelihood = np.exp(log_likelihood - log_likelihood.max(axis=0)).astype("f4").clip(1e-6)
        loss = noisy_label_loss(likelihood, fold_weights(self.design) * votes.weights.astype("f4"))
        path = ridge_path(self.design, loss, hint, lambda s: fit_flips([s, hint], votes).surprise)
        # Among ties the weakest ridge, since a strong one sees only the cue and condemns rare rows.
        least = min(step.surprise for step in path)
        return [step for step in path if step.surprise <= least + TIE][-1].held_out
