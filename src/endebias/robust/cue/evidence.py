"""Which candidate, if any, behaves like a spurious cue."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import gmean

from endebias.robust.cue.candidates import Candidate, candidates, effect_weights, whiten
from endebias.robust.cue.mixture import Classes, log_densities

CHANCE_ERRORS = 3.0  # standard errors of gain that a search finds in noise
DISTINCT_OVERLAP = 0.06
MIN_ROWS = 5  # that go against the cue, for a class to testify


def best_candidate(
    Z: np.ndarray, classes: Classes, neighbours: csr_array, thorough: bool
) -> tuple[float, np.ndarray]:
    """The strongest evidence for any candidate, and the likelihoods under that one's modes."""
    X = whiten(Z, classes)
    scored = ((evidence(X, classes, c), c) for c in candidates(X, classes, neighbours, thorough))
    strength, best = max(scored, key=lambda pair: pair[0])
    # Not the membership, which has seen each row's label and would vouch for it.
    return strength, softmax(log_densities(best.scores, best.membership, classes.weights), axis=1)


def evidence(X: np.ndarray, classes: Classes, candidate: Candidate) -> float:
    """From 0 to 1: the product of six things that hold for a real cue, and rarely all otherwise."""
    membership, weights = candidate.membership, classes.weights
    cue, own = membership.argmax(axis=1), candidate.usual[classes.labels]
    minority = weights @ (1 - membership[np.arange(len(X)), own])
    alignment, significance = 1 - 2 * minority, _significance(candidate, classes)
    if not 0 < alignment < 1 or not significance:
        return 0.0
    overlap = min(weights @ (1 - membership.max(axis=1)) / minority, 1)
    distinctness = (1 - overlap) ** 2
    same_cue = _agreement(X, cue, classes.labels, weights)
    # Modes this far apart are no mere tail, even if the class looks different in each (colour).
    same_core = 1 if overlap < DISTINCT_OVERLAP else _agreement(X, classes.labels, cue, weights)
    reach = _reach(X, np.eye(membership.shape[1], dtype="f4")[cue], classes) ** 2
    # Among many classes, some two camps nearly always look like a cue.
    doubt = len(classes.averager) / membership.shape[1]
    return float(alignment**2 * significance * distinctness * same_cue * same_core * reach / doubt)


def _significance(candidate: Candidate, classes: Classes) -> float:
    """Near 1 if the mixture surely explains the scores better than one mode a class."""
    own = np.eye(candidate.scores.shape[1], dtype=bool)[candidate.usual[classes.labels]]
    gains = candidate.log_likelihood - log_densities(candidate.scores, own, classes.weights)[own]
    gain = classes.weights @ gains
    chance = CHANCE_ERRORS * np.linalg.norm(classes.weights * (gains - gain))
    return 1 - (chance / gain) ** 2 if gain > chance else 0.0


def _reach(X: np.ndarray, membership: np.ndarray, classes: Classes) -> float:
    """The share of the cue's effect within classes that also lies between them."""
    shares = classes.averager @ membership
    expected = (shares - shares.mean(axis=0)) @ (effect_weights(membership, classes).T @ X)
    return np.clip((expected * (classes.averager @ X)).sum() / ((expected**2).sum() + 1e-12), 0, 1)


def _agreement(X: np.ndarray, factor: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> float:
    """How much of the effect of `factor` on `X` in the other strata recurs in each stratum.

    For two strata this is the cosine between the two effects.
    """
    effects, designs, levels = [], [], np.eye(factor.max() + 1, dtype="f4")
    for stratum in np.unique(strata):
        rows = strata == stratum
        if rows.sum() - np.bincount(factor[rows]).max() >= MIN_ROWS:
            design = levels[factor[rows]]
            design -= np.average(design, axis=0, weights=weights[rows])
            weighted = design.T * weights[rows]
            effects.append(weighted @ X[rows])
            designs.append(weighted @ design)
    if len(effects) < 2:
        return 0.0
    effect, design = np.array(effects), np.array(designs)
    others = np.linalg.pinv(design.sum(axis=0) - design, rcond=1e-4) @ (effect.sum(axis=0) - effect)
    expected = (design @ others * others).sum(axis=(1, 2))
    slopes = (effect * others).sum(axis=(1, 2)) / (expected + 1e-12)
    return min(gmean(slopes.clip(1e-3)), 1.0)
