"""The second opinion: a model of the inferred classes that gains nothing by learning the cue."""

import numpy as np

from endebias.crossfit.linear import RIDGES, Design, ridge_path
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import calibrate, soft_label_loss
from endebias.robust.inference import Inference
from endebias.robust.opinion import Opinion, Scorer
from endebias.robust.thresholds import undo_overshoot


def second_opinion(
    rows: Rows, design: Design, anchor: Opinion, inference: Inference, posterior: np.ndarray
) -> Opinion:
    """Linear, or a linear correction to an anchor that needs to be curved.

    Each fold's model learns a posterior that was inferred without that fold's labels. Otherwise a
    row's label would reach its own held-out score, through the classes of the rows around it.
    """
    evidence, mass = inference.evidence, posterior * rows.weights
    cue = inference.cue if inference.removed else None
    adjustment = cue.adjustment(mass) if cue else np.zeros_like(mass)
    nested = evidence.nested(len(design.trains))
    blind = (
        inference.range.averaged(inference.posteriors(rows, nested, evidence.votes)) * rows.weights
    )
    sizes = mass.mean(axis=1, keepdims=True) * rows.classes + 1e-9
    mass, blind = (mass / sizes).astype("f4"), (blind / sizes).astype("f4")

    curved = inference.curved
    base = anchor * (calibrate(anchor.held_out, mass, adjustment)[0] if curved else 0)
    offset = adjustment + base.held_out

    def held_out_loss(scores: np.ndarray) -> float:
        return soft_label_loss(mass)(scores + offset)[0]

    ridges = RIDGES if curved else RIDGES[2:]
    path = ridge_path(design, lambda w: soft_label_loss(blind * w), offset, held_out_loss, ridges)
    # One step simpler than the best: soft labels flatter a model that can mimic them.
    fit = path[max(int(np.argmin([step.loss for step in path])) - 1, 0)]
    theta = fit.refit(design.Z, lambda w: soft_label_loss(mass * w), offset)
    opinion = base + Opinion(Scorer(*design.space.restore(theta)), fit.held_out)
    if cue:
        opinion = undo_overshoot(opinion, design, adjustment, mass)
    # The few rare rows would place the threshold badly, so all rows place it, without the cue.
    factor, biases, _ = calibrate(opinion.held_out, mass)
    return opinion.shifted(biases / factor)
