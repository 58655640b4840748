"""The method: learn the labels, infer the flips, find the cue, learn the posterior, balance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import sparse

from endebias.robust import plain
from endebias.robust.balance import Cells, equalise, undo_overshoot
from endebias.robust.cue.search import Finding, Search
from endebias.robust.cue.values import Cue
from endebias.robust.flips.model import Flips, fit_flips
from endebias.robust.flips.settle import Settled, settle
from endebias.robust.flips.votes import Votes
from endebias.robust.hedge import hedge
from endebias.robust.investigation import Investigation, investigate
from endebias.robust.learners.base import Design, Learner, Lesson
from endebias.robust.learners.choice import choose
from endebias.robust.learners.linear import SKILL, Linear
from endebias.robust.learners.softmax import calibrate
from endebias.robust.result import Findings, Result, Scorer
from endebias.robust.rows import FEWEST_ROWS, Rows
from endebias.robust.space import Space, principal_space

MOST_ROWS = 30_000  # to infer from; the final model trains on all
FEWEST_IN_CLASS = 10  # to doubt any of its labels
DISTRUST = 3.0  # of recalls that rest on flip rates which no evidence has settled


@dataclass(frozen=True)
class Method:
    """Each part can be replaced, and `None` leaves it out."""

    learners: Sequence[Learner] = field(default_factory=lambda: [Linear()])
    flips: Callable[[Flips, Votes], Settled] | None = settle
    cue: Callable[..., Finding] | None = field(default_factory=Search)
    balance: Callable[..., tuple[np.ndarray, np.ndarray]] | None = equalise
    hedge: Callable[..., tuple[np.ndarray, np.ndarray]] | None = hedge

    def fit(self, everything: Rows, rng: np.random.Generator) -> Result:
        if len(everything) < FEWEST_ROWS:
            return plain.fit(everything)
        rows, kept = everything.sample(MOST_ROWS, rng)
        space = principal_space(rows.X, rng)
        Z, folds = space.project(rows.X), rows.folds(rng)
        design = Design(rows.X, Z, folds, int(rng.integers(2**31)), rows.own)
        as_labelled = Lesson(rows.shares * rows.weights, np.zeros((rows.classes, len(rows))))
        learner, first = choose(self.learners, design, as_labelled, partial(_surprise, rows))

        skill = as_labelled.surprise(0 * first.held_out) - as_labelled.surprise(first.held_out)
        judged = (rows.shares.sum(axis=1) >= FEWEST_IN_CLASS) & (skill > SKILL) & bool(self.flips)
        linear = isinstance(learner, Linear)
        case, votes = investigate(
            rows, design, first.held_out, linear, judged, self.flips or settle, self.cue
        )
        posterior, cautious, bold = case.posteriors(rows, votes)
        mass, cue = posterior * rows.weights, case.found.cue
        lesson = _lesson(mass, cue)
        fit = learner.cross_fit(design, lesson)
        neutral, undone = undo_overshoot(fit.held_out, design, lesson)
        # The few rare rows would place the threshold badly, so all rows place it, without the cue.
        factor, biases, _ = calibrate(fit.held_out + undone, lesson.mass)
        held_out = factor * (fit.held_out + undone) + biases[:, None]
        weights, shift, gained = self._thresholds(held_out, rows, design, space, mass, case)
        restored = space.restore(factor * neutral)
        weights, shift = weights + restored[0], shift + restored[1]

        def scorer(design: Design, lesson: Lesson) -> Scorer:
            model = fit.refit(design, lesson)
            if callable(model):
                return Scorer(weights, biases + shift, model, factor)
            learnt = space.restore(factor * model)
            return Scorer(weights + learnt[0], biases + shift + learnt[1])

        scale, offsets, _ = calibrate(first.held_out, _lesson(as_labelled.mass, None).mass)
        baseline, belief = (
            scale * first.held_out + offsets[:, None],
            np.exp(case.settled.flips.belief),
        )
        findings = Findings(posterior, cautious, bold, belief, held_out + gained, baseline, cue)
        final = scorer(design, lesson)
        if len(rows) < len(everything):
            design = replace(
                design, X=everything.X, Z=space.project(everything.X), own=everything.own
            )
            scores = final(everything.X, everything.own).T
            findings = case.extend(findings, kept, everything, design, scores)
            final = scorer(design, _lesson(findings.posterior * everything.weights, findings.cue))
        margins, settled = (
            np.array([case.settled.below, case.settled.above]),
            case.settled.by_evidence,
        )
        return Result(final, findings, learner.name, judged, margins, settled, case.found.column)

    def _thresholds(
        self,
        scores: np.ndarray,
        rows: Rows,
        design: Design,
        space: Space,
        mass: np.ndarray,
        case: Investigation,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weights over X and biases to add to the model, and what they add to held-out `scores`."""
        cue = case.found.cue
        if self.balance and cue and cue.strength == 1:
            cells = Cells.of(mass, cue), Cells.of(rows.shares * rows.weights, cue)
            distrust = 1 if case.settled.by_evidence else DISTRUST
            theta, gained = self.balance(scores, design, *cells, distrust)
            return *space.restore(theta), gained
        weights, biases = np.zeros((rows.classes, rows.X.shape[1])), np.zeros(rows.classes)
        if self.hedge and case.judged.any() and not sparse.issparse(rows.X):
            weights, biases = self.hedge(scores, rows.X, mass)
        return weights, biases, (rows.X @ weights.T + biases).T


def _surprise(rows: Rows, scores: np.ndarray) -> float:
    """Allowing for flips, or trees would win by mimicking the plateau that flips cause."""
    return fit_flips([scores], Votes.of(rows, None)).surprise


def _lesson(mass: np.ndarray, cue: Cue | None) -> Lesson:
    """Balanced classes, with what the cue says supplied free, so that learning it gains nothing."""
    balanced = mass / (mass.mean(axis=1, keepdims=True) * len(mass) + 1e-9)
    hint = cue.strength * cue.hint(mass) if cue and cue.strength else np.zeros_like(mass)
    return Lesson(balanced, hint, caution=1)
