"""The method: an anchor, a second opinion from inference, and a referee between them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from endebias.robust import referee
from endebias.robust.anchor import fit_anchor
from endebias.robust.beyond_sample import extend
from endebias.robust.inference import MOST_CLASSES, Inference, Policy, infer
from endebias.robust.learners import Learner
from endebias.robust.linear import Design
from endebias.robust.opinion import Opinion
from endebias.robust.opposition import opposed_groups
from endebias.robust.result import Findings, Result
from endebias.robust.rows import FEWEST_TO_INFER, Rows
from endebias.robust.second_opinion import second_opinion
from endebias.robust.softmax import calibrate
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
            believed = Findings(*[rows.shares] * 4, anchor.held_out, anchor.held_out, design.unit)
            return Result(
                scorer=anchor.scorer, findings=believed, judged=np.zeros(rows.classes, bool)
            )

        anchor = fit_anchor(rows, everything, design, self.linear, self.other)
        inference = infer(rows, design, anchor, self.cue, self.plain, rng)
        evidence = inference.evidence
        posteriors = inference.posteriors(rows, evidence.scores, evidence.votes)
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
        posterior, group = (
            inference.range.averaged(posteriors),
            np.unique(rows.attribute, return_inverse=True)[1],
        )
        transitions = _transitions(posteriors, rows, group)
        cells = referee.backward_corrected(rows.shares, rows.weights, group, transitions)
        model, share = anchor * (1 / anchor.spread), 0.0
        found = inference.cue if inference.removed and rows.attribute.max() == 0 else None

        if rows.classes <= MOST_CLASSES and inference.judged.any():
            second = second_opinion(rows, design, anchor, inference, posterior)
            second = second * (1 / second.spread)
            if not found:
                sizes = (rows.shares * rows.weights) @ cells.member, cells.sizes[1]
                blind = referee.emptied(*sizes).any()
                model, share = referee.blend(
                    model, second, cells, design.trains, inference.range, blind
                )
            # Removing a real shortcut lowers held-out accuracy, so there the referee asks less.
            elif self.cue == "accept" or referee.beats_chance(
                second, rows.shares, found.likelihood
            ):
                model, share = second, 1.0

        if not found:
            hedged = None
            if self.plain.all() and self.cue != "off" and not group.any():
                hedged = hedge(model, design, rows.X, posterior * rows.weights)
            model = hedged or equalise(model, design, cells)
        mass = posteriors[0] * rows.weights
        return model * calibrate(model.held_out, mass / (mass.sum(axis=1)[:, None] + 1e-9))[
            0
        ], share


def _transitions(posteriors: np.ndarray, rows: Rows, group: np.ndarray) -> np.ndarray:
    """For each posterior and each group, the chance of each label given the true class."""
    labels = (rows.shares * rows.weights).T
    counts = [
        posteriors[..., group == value] @ labels[group == value] for value in np.unique(group)
    ]
    smoothed = np.stack(counts, axis=1) + np.eye(rows.classes)
    return smoothed / smoothed.sum(axis=-1, keepdims=True)
