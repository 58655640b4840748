"""The method: an anchor, a second opinion from inference, and a referee between them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from endebias.crossfit.learners import Learner
from endebias.crossfit.linear import Design
from endebias.crossfit.rows import FEWEST_TO_INFER, Rows
from endebias.crossfit.softmax import calibrate
from endebias.robust import referee
from endebias.robust.anchor import fit_anchor
from endebias.robust.beyond_sample import extend
from endebias.robust.inference import MOST_CLASSES, Inference, infer
from endebias.robust.opinion import Opinion
from endebias.robust.opposition import opposed_groups
from endebias.robust.result import Findings, Result
from endebias.robust.second_opinion import second_opinion
from endebias.robust.settings import Policy
from endebias.robust.thresholds import equalise, hedge

MOST_ROWS = 30_000  # to tune and infer on; the anchor trains on all


@dataclass(frozen=True)
class Method:
    linear: bool  # whether the anchor may be linear
    other: Learner | None  # what else it may be
    cue: Policy
    plain: np.ndarray  # the features that mean something by themselves: in a table, all
    trust_labels: bool

    def fit(self, everything: Rows, rng: np.random.Generator) -> Result:
        rows, kept, scored = everything.sample(MOST_ROWS, rng)
        if self.trust_labels:  # As if every label had been checked.
            trusted = replace(everything, checked=everything.labels)
            rows = trusted if rows is everything else replace(rows, checked=rows.labels)
            everything = trusted
        design = Design.of(rows, rng)
        if len(rows) < FEWEST_TO_INFER:
            anchor = fit_anchor(rows, rows, design, True, None)
            labels, scores = rows.shares, anchor.held_out
            believed = Findings(labels, labels, labels, labels, scores, scores, design.unit)
            nobody = np.zeros(rows.classes, bool)
            return Result(scorer=anchor.scorer, findings=believed, judged=nobody)

        anchor = fit_anchor(rows, everything, design, self.linear, self.other)
        inference = infer(rows, design, anchor, self.cue, self.plain, rng)
        evidence = inference.evidence
        posteriors = inference.posteriors(rows, evidence.scores, evidence.votes)
        model, share = anchor, 0.0
        if inference.judged.any():
            model, share = self._improve(rows, design, anchor, inference, posteriors)
        if rows.attribute.max() == 0 and not share:
            inference = replace(inference, removed=False)

        findings = Findings(
            posterior=inference.range.averaged(posteriors),
            certain=posteriors[0],
            most=posteriors[2],
            prior=softmax(evidence.prior, axis=0),
            held_out=model.held_out,
            plain=anchor.held_out,
            unit=np.where(scored, design.unit, -1),
            cue=inference.cue,
        )
        if everything is not rows:
            findings = extend(findings, kept, rows, everything, design, inference, model.scorer)
        return Result(
            scorer=model.scorer,
            findings=findings,
            judged=inference.judged,
            second_share=share,
            settled=inference.range.settled,
            removed=inference.removed,
            cue_column=inference.column,
            opposed=opposed_groups(rows, design),
        )

    def _improve(
        self,
        rows: Rows,
        design: Design,
        anchor: Opinion,
        inference: Inference,
        posteriors: np.ndarray,
    ) -> tuple[Opinion, float]:
        """The final model, and the second opinion's share of it."""
        group = np.unique(rows.attribute, return_inverse=True)[1]
        transitions = _transitions(posteriors, rows, group)
        cells = referee.backward_corrected(rows.shares, rows.weights, group, transitions)
        flips, posterior = inference.range, inference.range.averaged(posteriors)
        found = inference.cue if inference.removed and not group.any() else None
        model, share = anchor * (1 / anchor.spread), 0.0

        if rows.classes <= MOST_CLASSES:
            second = second_opinion(rows, design, anchor, inference, posterior)
            second = second * (1 / second.spread)
            if not found:
                labelled = (rows.shares * rows.weights) @ cells.member
                blind = bool(referee.emptied(labelled, cells.sizes[1]).any())
                model, share = referee.blend(model, second, cells, design.trains, flips, blind)
            # Removing a real shortcut lowers held-out accuracy, so there the referee asks less.
            elif self.cue == "accept" or referee.beats_chance(second, rows.shares, found):
                model, share = second, 1.0

        if not found:
            unnamed = self.plain.all() and self.cue != "off" and not group.any()
            hedged = hedge(model, design, rows.X, posterior * rows.weights) if unnamed else None
            model = hedged or equalise(model, design, cells)
        # The probabilities allow only for the flips that are certain.
        certain = posteriors[0] * rows.weights
        factor, _, _ = calibrate(model.held_out, certain / (certain.sum(axis=1)[:, None] + 1e-9))
        return model * factor, share


def _transitions(posteriors: np.ndarray, rows: Rows, group: np.ndarray) -> np.ndarray:
    """For each posterior and each group, the chance of each label given the true class."""
    labels = (rows.shares * rows.weights).T
    counts = [
        posteriors[..., group == value] @ labels[group == value] for value in np.unique(group)
    ]
    smoothed = np.stack(counts, axis=1) + np.eye(rows.classes)
    return smoothed / smoothed.sum(axis=-1, keepdims=True)
