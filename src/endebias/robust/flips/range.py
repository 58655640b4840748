"""Labels alone cannot tell a flip from an outcome that is hard to predict: rates have a range."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from endebias.crossfit.linear import CLEAR
from endebias.crossfit.softmax import forward_loss, rescale
from endebias.robust.flips.evidence import Evidence
from endebias.robust.flips.transition import Flips
from endebias.robust.flips.votes import Votes

REJECTED = 4.5  # in log-likelihood: three standard errors
HARDLY_ANY = 0.03  # a flip rate
PLAUSIBLE = 2 / 3  # of the flips in random labels
FEWEST_CHECKS = 50  # checked or twice-labelled rows, to tell flips from doubt


@dataclass(frozen=True)
class Range:
    certain: Flips  # the fewest flips that the data allow
    likeliest: Flips
    most: Flips
    weights: np.ndarray  # of those three in an average
    decided: bool  # whether there clearly are flips, or hardly any
    settled: bool  # whether checked rows or second labels, not a model, tell them from doubt

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """By the profile likelihood, with the flip rates of all classes moved together."""
        likeliest, votes, rates = evidence.flips, evidence.votes, evidence.flips.transition.rates
        here, repeats = _held(evidence, rates).loss, _design_effect(evidence)

        def unlikeliness(rates: np.ndarray) -> float:
            return max(_held(evidence, rates).loss - here, 0) / repeats

        def end(*further: np.ndarray) -> np.ndarray:
            last, before = rates, 0.0
            for tried in further:
                if (now := unlikeliness(tried) ** 0.5) > REJECTED**0.5:
                    return last + (tried - last) * (REJECTED**0.5 - before) / (now - before)
                last, before = tried, now
            return last

        evident = unlikeliness(0 * rates) > CLEAR + votes.traits.shape[1] - 1  # Each buys some.
        low = end(0.75 * rates, 0.4 * rates, 0 * rates) if evident else 0 * rates
        high = end(*(rates + step * (1 - rates) for step in (0.03, 0.08, 0.2)))
        settled = len(votes.checked) + (votes.counts.sum(axis=1) > 1).sum() >= FEWEST_CHECKS
        if not settled:  # No model of the features is so right that its own doubt can be ignored.
            low = low - _doubt(evidence.prior) / 2
        ends = _held(evidence, low), _held(evidence, high)
        # Tempered, for the same reason.
        fewest, most = (np.exp(-max(flips.loss - here, 0) / repeats / CLEAR) for flips in ends)
        weights = np.array([fewest, 2, most]) / (fewest + 2 + most)
        # Labels that are hardly better than chance look just like unpredictable outcomes.
        plausible = rates.max() < PLAUSIBLE * (1 - 1 / len(rates))
        decided = (evident and plausible) or settled or rates.max() < HARDLY_ANY
        return cls(ends[0], likeliest, ends[1], weights, decided, settled)

    def posteriors(self, scores: np.ndarray, votes: Votes) -> np.ndarray:
        """Of each row's true class, at the fewest, the likeliest and the most flips."""
        each = self.certain, self.likeliest, self.most
        return np.array([flips.posterior(flips.prior(scores), votes) for flips in each])

    def averaged(self, posteriors: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights, posteriors, 1)


def _held(evidence: Evidence, rates: np.ndarray) -> Flips:
    """The flips if these are their rates. The prior is scaled and shifted to suit."""
    flips, votes = evidence.flips, evidence.votes
    transition, total = flips.transition.with_rates(rates), votes.weights.sum()
    known = transition.log_likelihood(votes) + votes.allowed
    loss = forward_loss(np.exp(known - known.max(axis=0)).clip(1e-12), votes.weights / total)
    factor, biases, value = rescale(evidence.prior, loss)
    return Flips(
        transition,
        factor * flips.trust,
        factor * flips.biases + biases,
        value * total - votes.weights @ known.max(axis=0),
    )


def _design_effect(evidence: Evidence) -> float:
    """How many rows are worth one: a person's rows, or copies, are often wrong together."""
    votes, guess = evidence.votes, evidence.prior.argmax(axis=0)
    disputed = (votes.counts @ (1 - votes.kept.T))[np.arange(len(guess)), guess]
    residuals = disputed - disputed.mean()
    by_unit = np.bincount(evidence.unit, residuals)
    return max(by_unit @ by_unit / (residuals @ residuals + 1e-9), 1)


def _doubt(prior: np.ndarray) -> np.ndarray:
    """The share of each true class that the features alone would take for another."""
    chances = softmax(prior, axis=0)
    guess = (chances / (chances.mean(axis=1, keepdims=True) + 1e-12)).argmax(axis=0)
    right = guess == np.arange(len(chances))[:, None]
    return 1 - (chances * right).sum(axis=1) / (chances.sum(axis=1) + 1e-12)
