"""The method's first half: what is each row's true class, and is there a cue?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from endebias.robust.cue.search import Finding
from endebias.robust.cue.values import Cue, given_cue, spread
from endebias.robust.flips.model import Flips
from endebias.robust.flips.neighbours import neighbour_average
from endebias.robust.flips.settle import Settled
from endebias.robust.flips.votes import Votes
from endebias.robust.flips.witnesses import Witnesses
from endebias.robust.learners.base import Design
from endebias.robust.learners.softmax import calibrate
from endebias.robust.result import Findings
from endebias.robust.rows import Rows


@dataclass(frozen=True)
class Investigation:
    found: Finding
    settled: Settled
    judged: np.ndarray  # for each class

    def posteriors(
        self, rows: Rows, votes: Votes, belief: np.ndarray | None = None
    ) -> list[np.ndarray]:
        """At the estimated rates, the fewest and the most. An unjudged class keeps its rows."""
        shares, trusted, found = rows.shares, ~self.judged[rows.labels], []
        for flips in (self.settled.flips, self.settled.fewest, self.settled.most):
            flips = flips if belief is None else replace(flips, belief=belief)
            possible = flips.posterior(votes) * self.judged[:, None] + 1e-12 * shares
            found.append(np.where(trusted, shares, possible / possible.sum(axis=0)))
        return found

    def extend(
        self, sample: Findings, kept: np.ndarray, rows: Rows, design: Design, scores: np.ndarray
    ) -> Findings:
        """From a sample's findings to all `rows`, given the `scores` of the sample's model."""
        cue, hint = None, np.zeros_like(scores)
        if found := sample.cue:
            if rows.attribute.max() > 0:
                cue = given_cue(rows.attribute, design, lambda: (rows.shares, None))
            else:
                cue = Cue(spread(kept, found.likelihood, design), found.strength)
            hint = cue.strength * np.log(found.shares(sample.posterior) @ cue.likelihood.T)
        factor, biases, _ = calibrate(sample.held_out, sample.belief, hint[:, kept])
        belief = log_softmax(factor * scores + biases[:, None] + hint, axis=0)
        groups = cue.likelihood if cue and rows.attribute.max() > 0 else None
        posterior, cautious, bold = self.posteriors(rows, Votes.of(rows, groups), belief)
        # The plain model is not kept, so outside the sample it has no scores.
        plain = np.full_like(scores, np.nan)
        whole = Findings(posterior, cautious, bold, np.exp(belief), scores.copy(), plain, cue)
        for name in vars(sample).keys() - {"cue"}:
            getattr(whole, name)[:, kept] = getattr(sample, name)
        return whole


def investigate(
    rows: Rows,
    design: Design,
    scores: np.ndarray,
    linear: bool,
    judged: np.ndarray,
    settle: Callable[[Flips, Votes], Settled],
    search: Callable[..., Finding] | None,
) -> tuple[Investigation, Votes]:
    """`scores` are the learner's held-out ones for the labels as given."""
    rng = np.random.default_rng(design.seed)
    neighbours = None if sparse.issparse(design.Z) else neighbour_average(design.Z, rng)
    gather = partial(Witnesses, rows, design, scores, linear, neighbours)

    def searched(witnesses: Witnesses) -> Finding:
        if search and judged.any() and neighbours is not None:
            return search(design, rows.labels, witnesses, neighbours)
        return Finding()

    def unaided() -> tuple[np.ndarray, Cue | None]:
        found = searched(witnesses := gather(None))
        return (found.flips or witnesses.flips).posterior(witnesses.votes), found.cue

    if rows.attribute.max() > 0:
        cue = given_cue(rows.attribute, design, unaided)
        witnesses = gather(cue.likelihood)
        hint = cue.hint(witnesses.flips.posterior(witnesses.votes) * rows.weights)
        found = Finding(cue, witnesses.given(hint))
    else:
        found = searched(witnesses := gather(None))
    settled = settle(found.flips or witnesses.flips, witnesses.votes)
    return Investigation(found, settled, judged), witnesses.votes
