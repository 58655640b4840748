"""Inference: how were the labels flipped, is there a cue, and what is each row's true class?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from endebias.crossfit.linear import CLEAR, Design
from endebias.crossfit.rows import Rows
from endebias.robust.cue.search import same_column, search
from endebias.robust.cue.values import Cue, probed
from endebias.robust.flips.evidence import Evidence, Source, forward_corrected, neighbours_labels
from endebias.robust.flips.neighbours import neighbour_average
from endebias.robust.flips.range import Range
from endebias.robust.flips.risk import flip_risk
from endebias.robust.flips.transition import fit_flips
from endebias.robust.flips.votes import Votes
from endebias.robust.opinion import Opinion
from endebias.robust.settings import Policy

# What to do with a cue that nobody named. "auto" removes it from an embedding, given strong
# evidence. A table's columns may be real predictors, so there it is only reported.
MOST_CLASSES = 20  # to fit models through the flips, or to search for a cue
FEWEST_IN_CLASS = 10  # rows, to doubt any of its labels
LENIENCE = 0.15  # weight on labels at face value: under a strong cue, rare rows pass for flips


@dataclass(frozen=True)
class Inference:
    evidence: Evidence
    judged: np.ndarray  # for each class, whether its labels can be doubted at all
    curved: bool  # whether the true classes need more than a linear model
    cue: Cue | None = None  # given or found
    removed: bool = False  # whether the evidence has set that cue apart
    column: int | None = None  # that a found cue turned out to be

    @cached_property
    def range(self) -> Range:
        return Range.of(self.evidence)

    def posteriors(self, rows: Rows, scores: np.ndarray, votes: Votes) -> np.ndarray:
        """Along the range of the flips. A class that is not judged keeps its rows."""
        found = self.range.posteriors(scores, votes) * self.judged[:, None] + 1e-12 * rows.shares
        trusted = ~self.judged[rows.labels] | (rows.checked >= 0)
        return np.where(trusted, rows.shares, found / found.sum(axis=-2, keepdims=True))


def infer(
    rows: Rows,
    design: Design,
    anchor: Opinion,
    policy: Policy,
    plain: np.ndarray,
    rng: np.random.Generator,
) -> Inference:
    dense, few = not sparse.issparse(design.Z), rows.classes <= MOST_CLASSES
    neighbours = neighbour_average(design.Z, design.unit, rng) if dense else None
    nearby = [neighbours_labels(neighbours, rows.shares, design)] if dense else []
    groups = []
    if named := rows.attribute.max() > 0:  # The anchor has left out what the groups say.
        known = Cue(np.eye(rows.attribute.max() + 2, dtype="f4")[rows.attribute])
        groups = [Source(known.adjustment(rows.shares * rows.weights))]
    evidence = Evidence([Source(anchor.held_out), *nearby, *groups], Votes.of(rows), design.unit)
    evidence = _with_risk(evidence, rows, design) if dense else evidence

    curved = []
    if few:
        trust = evidence.flips.trust[0]
        evidence = replace(evidence, sources=[*nearby, forward_corrected(design, evidence)])
        if anchor.scorer.model:
            # Trees also win by mimicking the plateau that flips cause, which would hide the flips.
            both = evidence.plus(scores := Source(trust * anchor.held_out))
            if both.flips.loss < evidence.flips.loss - CLEAR / 2:
                evidence, curved = both, [scores]

    def given(cue: Cue) -> Evidence:
        mass = (evidence.posterior + LENIENCE * rows.shares) * rows.weights
        adjustment = Source(cue.adjustment(mass))
        core = [forward_corrected(design, evidence, adjustment, *curved)] if few else []
        return evidence.plus(adjustment, *core)

    if named:
        cue = attribute_cue(rows, design, evidence.posterior, rows.attribute, design.Z)
        informed = given(cue)
        return Inference(informed, _judged(rows, informed), bool(curved), cue, removed=True)
    found_none = Inference(evidence, _judged(rows, evidence), bool(curved))
    if policy == "off" or not (dense and few and found_none.judged.any()):
        return found_none
    found = search(design.Z, rows.labels, evidence, neighbours, given, not plain.all())
    if not found:
        return found_none
    column = same_column(rows.X, np.flatnonzero(plain), found.cue.likelihood.argmax(axis=1))
    if policy == "accept" or (found.strong and column is None and not plain.all()):
        return replace(
            found_none, evidence=found.evidence, cue=found.cue, removed=True, column=column
        )
    return replace(found_none, cue=found.cue, column=column)


def attribute_cue(
    rows: Rows, design: Design, posterior: np.ndarray, attribute: np.ndarray, Z: np.ndarray
) -> Cue:
    """The `attribute` of the rows `Z`. A probe that learns from `rows` fills its gaps."""
    values = np.eye(rows.attribute.max() + 1, dtype="f4")
    likelihood, known, gaps = values[attribute], rows.attribute >= 0, attribute < 0
    if gaps.any():
        seen = design.take(known), values[rows.attribute[known]], posterior[:, known]
        likelihood[gaps] = probed(*seen, Z[gaps])
    return Cue(likelihood)


def _with_risk(evidence: Evidence, rows: Rows, design: Design) -> Evidence:
    risk = flip_risk(design, rows.labels, evidence.prior.argmax(axis=0))
    if risk is None:
        return evidence
    # Disputes also gather where classes overlap, but the evidence explains those.
    risky = replace(evidence, votes=Votes.of(rows, risk))
    return risky if risky.flips.loss < evidence.flips.loss - CLEAR else evidence


def _judged(rows: Rows, evidence: Evidence) -> np.ndarray:
    """No label can be doubted unless the features clearly predict the labels."""
    blind = fit_flips(np.zeros_like(evidence.scores[:1]), evidence.votes)
    return (rows.shares.sum(axis=1) >= FEWEST_IN_CLASS) & (evidence.flips.loss < blind.loss - CLEAR)
