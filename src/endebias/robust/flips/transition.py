"""The transition matrix from true classes to labels, fitted by the likelihood of the labels.

A label leaves its true class y with odds that depend on y, the row's group, the annotator and
the row's risk. It then lands on each other class with a chance that depends on y alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from endebias.crossfit.softmax import normalised
from endebias.robust.flips.votes import Votes

# Priors: how far, in log-odds, a group or annotator may stand out, and that within one class.
TRAIT_SPREAD, CELL_SPREAD, CLASS_SPREAD = 1.0, 0.5, 1.0
TRUST_SPREAD = 3.0  # Without a prior, weak evidence passes for certainty under very many flips.


@dataclass(frozen=True)
class Transition:
    effects: np.ndarray  # classes × traits, on the log-odds of a flip
    landing: np.ndarray  # the log-chance that a flip from each class lands on each other

    @property
    def rates(self) -> np.ndarray:
        """Each class's flip rate for an average group and annotator."""
        return expit(self.effects[:, 0])

    def likelihood(self, votes: Votes) -> np.ndarray:
        """Of each row's labels under each true class, up to a factor for each row."""
        return softmax(self.log_likelihood(votes), axis=0)

    def odds(self, votes: Votes) -> np.ndarray:
        return (votes.traits @ self.effects.T).T + votes.risk

    def log_likelihood(self, votes: Votes) -> np.ndarray:
        """Of each row's labels under each true class: classes × rows."""
        odds = self.odds(votes)
        each = np.where(votes.kept, 0, odds + self.landing[:, votes.label]) - np.logaddexp(0, odds)
        return np.ascontiguousarray((votes.counts @ each.T).T)


@dataclass(frozen=True)
class Flips:
    """A transition matrix, and how the evidence adds up to a prior over each row's true class."""

    transition: Transition
    trust: np.ndarray  # in each source of evidence
    biases: np.ndarray
    loss: float  # minus the log-likelihood of the labels

    def prior(self, evidence: np.ndarray) -> np.ndarray:
        """Log-odds, from evidence that ends in sources × classes × rows."""
        return np.tensordot(self.trust, evidence, (0, -3)) + self.biases[:, None]

    def posterior(self, prior: np.ndarray, votes: Votes) -> np.ndarray:
        return softmax(prior + self.transition.log_likelihood(votes), axis=-2)


def fit_flips(evidence: np.ndarray, votes: Votes) -> Flips:
    """`evidence` is sources × classes × rows, and has not seen each row's own label."""
    evidence = evidence - evidence.mean(axis=1, keepdims=True, dtype=float)
    means = evidence.mean(axis=2, keepdims=True)
    spreads = (evidence - means).std(axis=(1, 2)) + 1e-9
    evidence = (evidence - means) / spreads[:, None, None]
    sources, classes, _ = evidence.shape
    traits, flipped, weights = votes.traits.shape[1], ~votes.kept, votes.weights
    labelled = votes.kept.T.astype(float)
    by_kind, by_trait = votes.counts.T.tocsr(), votes.traits.T.tocsr()
    itself, lands = np.diag(np.full(classes, -np.inf)), (1 - np.eye(classes)) / (classes - 1)
    ends = np.cumsum([sources, classes, traits, classes * traits])
    precisions = np.concatenate([
        np.full(sources, TRUST_SPREAD**-2), np.full(classes, 0.004),
        [0], np.full(traits - 1, TRAIT_SPREAD**-2),
        np.tile([CLASS_SPREAD**-2, *[CELL_SPREAD**-2] * (traits - 1)], classes),
        np.zeros(classes**2),
    ])  # fmt: skip

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, Transition]:
        trust, biases, shared, own, landing = np.split(values, ends)
        effects = shared + own.reshape(classes, traits)
        landing = normalised(landing.reshape(classes, classes).T + itself)[0].T
        return trust, biases, Transition(effects, np.log(landing + 1e-20))

    def likelihood(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, biases, transition = unpack(values)
        scores = np.tensordot(trust, evidence, 1) + biases[:, None]
        joint = scores + transition.log_likelihood(votes)
        (prior, scale), (posterior, total) = normalised(scores), normalised(joint)
        value, mass = weights @ (scale - total), posterior * weights

        slope, counts = prior * weights - mass, (by_kind @ mass.T).T
        effects = (by_trait @ (counts * (expit(transition.odds(votes)) - flipped)).T).T
        # One row's worth of prior: no flips until the labels show some, and even ones after that.
        base, landed = transition.effects[:, 0], (counts * flipped) @ labelled + lands
        effects[:, 0] += 1.2 * expit(base) - 0.2
        value += (1.2 * np.logaddexp(0, base) - 0.2 * base).sum()
        value -= (lands * transition.landing).sum()
        landing = np.exp(transition.landing) * landed.sum(axis=1, keepdims=True) - landed
        parts = np.tensordot(evidence, slope, 2), slope.sum(axis=1), effects.sum(axis=0)
        slopes = np.concatenate([part.ravel() for part in (*parts, effects, landing)])
        return value + precisions @ values**2 / 2, slopes + precisions * values

    values = np.zeros(len(precisions))
    values[:sources], values[ends[1]] = 2 / sources, -1.6
    values[sources : ends[1]] = np.log(by_kind.sum(axis=1) @ labelled / len(weights) + 1e-9)
    options = {"maxiter": 100, "ftol": 1e-7}
    values = minimize(likelihood, values, jac=True, method="L-BFGS-B", options=options).x
    trust, biases, transition = unpack(values)
    scores = np.tensordot(trust, evidence, 1) + biases[:, None]
    joint = scores + transition.log_likelihood(votes)
    loss = weights @ (normalised(scores)[1] - normalised(joint)[1])
    biases = biases - np.tensordot(trust / spreads, means[..., 0], 1)
    return Flips(transition, trust / spreads, biases, loss)
