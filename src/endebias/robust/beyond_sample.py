"""Findings for the rows of a large table that the sample left out."""

import numpy as np
from scipy.special import softmax

from endebias.crossfit.linear import Design
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import calibrate
from endebias.robust.cue.values import Cue, probed
from endebias.robust.flips.votes import Votes
from endebias.robust.inference import Inference, attribute_cue
from endebias.robust.opinion import Scorer
from endebias.robust.result import Findings


def extend(
    sample: Findings,
    kept: np.ndarray,
    rows: Rows,
    everything: Rows,
    design: Design,
    inference: Inference,
    scorer: Scorer,
) -> Findings:
    """The model's scores and the cue stand in for all the evidence. These rows are not scored."""
    scores, cue = scorer(everything.X, everything.own).T, None
    if sample.cue:
        Z = design.space.project(everything.X)
        if rows.attribute.max() > 0:
            cue = attribute_cue(rows, design, sample.posterior, everything.attribute, Z)
        else:
            cue = Cue(probed(design, sample.cue.likelihood, sample.posterior, Z))
    adjustment = np.zeros_like(scores)
    if cue and sample.cue and inference.removed:
        adjustment = np.log(sample.cue.shares(sample.posterior * rows.weights) @ cue.likelihood.T)
    factor, biases, _ = calibrate(sample.held_out, sample.prior * rows.weights, adjustment[:, kept])
    prior = factor * scores + biases[:, None] + adjustment

    # As evidence, spread over the sources so that the likeliest flips give back that prior.
    flips = inference.range.likeliest
    shares = flips.trust / (flips.trust @ flips.trust + 1e-12)
    evidence = shares[:, None, None] * (prior - flips.biases[:, None])
    posteriors = inference.posteriors(everything, evidence, Votes.of(everything))
    whole = Findings(
        inference.range.averaged(posteriors), posteriors[0], posteriors[2], softmax(prior, axis=0),
        scores, scores.copy(), np.full(len(everything), -1), cue,
    )  # fmt: skip
    for name in vars(sample).keys() - {"cue"}:
        getattr(whole, name)[..., kept] = getattr(sample, name)
    return whole
