"""The flips' model, fitted by the likelihood of the labels.

A label leaves its true class y with odds that depend on y, the row's group, the annotator and
the row's risk. It then lands on each other class with a chance that depends on y alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax

from endebias.robust.flips.votes import Votes, one_hot

# How far, in log-odds, a group or annotator, a class, and the two together may stand out.
TRAIT_SPREAD, CLASS_SPREAD, CELL_SPREAD = 1.0, 1.0, 0.5
PRIOR_KEPT, PRIOR_FLIPPED = 1.0, 0.2  # rows a class: no flips until the labels show some
# Unchecked rows tell of flips only through a model of the features, which is never quite right.
CHECK_WEIGHT = 20


@dataclass(frozen=True)
class Rates:
    effects: np.ndarray  # classes × traits, on the log-odds of a flip
    landing: np.ndarray  # the log-chance that a flip from each class lands on each other

    def odds(self, votes: Votes) -> np.ndarray:
        return self.effects @ votes.traits.T + votes.risk

    def log_likelihood(self, votes: Votes) -> np.ndarray:
        """Of each row's labels under each true class: classes × rows."""
        odds = self.odds(votes)
        each = np.where(votes.kept, 0, odds + self.landing[:, votes.label]) - np.logaddexp(0, odds)
        return each @ votes.of_row


@dataclass(frozen=True)
class Flips:
    rates: Rates
    belief: np.ndarray  # the log-chance of each true class by the features alone: classes × rows
    surprise: float  # minus the log-likelihood of the labels
    witnesses: list[np.ndarray]

    def posterior(self, votes: Votes) -> np.ndarray:
        return softmax(self.belief + self.rates.log_likelihood(votes) + votes.allowed, axis=0)

    @property
    def usual(self) -> np.ndarray:
        """Each class's flip rate for an average group and annotator."""
        return expit(self.rates.effects[:, 0])


def fit_flips(
    witnesses: list[np.ndarray], votes: Votes, expected: np.ndarray | None = None
) -> Flips:
    """Fit the flips and the trust in each witness. `expected` holds each class's rate in place.

    A witness is a score for each class and row that has not seen that row's label.
    """
    evidence = np.stack(witnesses).astype(float)
    evidence -= evidence.mean(axis=1, keepdims=True)
    evidence -= evidence.mean(axis=2, keepdims=True)
    evidence /= evidence.std(axis=(1, 2), keepdims=True) + 1e-9
    count, classes, _ = evidence.shape
    traits, kept, weights = votes.traits.shape[1], votes.kept, votes.weights
    labelled = one_hot(votes.label, classes)
    checked = np.flatnonzero(np.isinf(votes.allowed).any(axis=0))
    itself = np.diag(np.full(classes, -np.inf))
    stays, leaves = np.full(classes, PRIOR_KEPT), np.full(classes, PRIOR_FLIPPED)
    if expected is not None:
        stays, leaves = 10 * len(weights) * np.array([1 - expected, expected.clip(1e-4)])
    lands = (1 - np.eye(classes)) / (classes - 1)
    ends = np.cumsum([count, classes, traits, classes * traits])
    precisions = np.concatenate([
        np.full(count + classes, 0.004),  # faint, or separable classes would diverge
        [0], np.full(traits - 1, TRAIT_SPREAD**-2),
        np.tile([CLASS_SPREAD**-2, *[CELL_SPREAD**-2] * (traits - 1)], classes),
        np.zeros(classes**2),
    ])  # fmt: skip

    def unpack(values: np.ndarray) -> tuple[np.ndarray, Rates]:
        trust, bias, shared, own, landing = np.split(values, ends)
        belief = log_softmax(np.tensordot(trust, evidence, 1) + bias[:, None], axis=0)
        landing = log_softmax(landing.reshape(classes, classes) + itself, axis=1)
        return belief, Rates(shared + own.reshape(classes, traits), landing.clip(-50))

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        belief, rates = unpack(values)
        joint = belief + rates.log_likelihood(votes)
        peak = joint.max(axis=0)
        posterior = np.exp(joint - peak)
        total = posterior.sum(axis=0)
        posterior /= total
        marginal = np.log(total) + peak
        value = -weights @ marginal
        # A check adds the chance of its class given the labels, so any rows may be chosen for it.
        verified = np.isfinite(votes.allowed[:, checked])
        value -= CHECK_WEIGHT * ((joint[:, checked] - marginal[checked]) * verified).sum()
        mass = posterior * weights
        mass[:, checked] += CHECK_WEIGHT * (verified - posterior[:, checked])

        slope, by_vote = np.exp(belief) * weights - mass, mass[:, votes.row]
        flipped, base = by_vote * ~kept, rates.effects[:, 0]
        effects = (by_vote * expit(rates.odds(votes)) - flipped) @ votes.traits
        effects[:, 0] += (stays + leaves) * expit(base) - leaves
        landed = flipped @ labelled + lands
        landing = np.exp(rates.landing) * landed.sum(axis=1, keepdims=True) - landed
        value += (stays + leaves) @ np.logaddexp(0, base) - leaves @ base
        value += precisions @ values**2 / 2 - (lands * rates.landing).sum()
        parts = (
            np.tensordot(evidence, slope, 2),
            slope.sum(axis=1),
            effects.sum(axis=0),
            effects,
            landing,
        )
        return value, np.concatenate([part.ravel() for part in parts]) + precisions * values

    start = np.zeros(len(precisions))
    start[:count], start[ends[1]] = 2 / count, -1.6
    if expected is not None:
        start[ends[1]] = 0
        start[ends[2] : ends[3] : traits] = logit(expected.clip(1e-4, 0.9))
    start[count : ends[1]] = np.log(labelled.mean(axis=0) + 1e-9)
    options = {"maxiter": 100, "ftol": 1e-7}
    belief, rates = unpack(
        minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    )
    joint = belief + rates.log_likelihood(votes) + votes.allowed
    return Flips(rates, belief, -weights @ np.logaddexp.reduce(joint, axis=0), witnesses)
