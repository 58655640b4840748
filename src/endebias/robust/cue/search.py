"""Find a cue in the features, and decide how much of it to remove."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from endebias.robust.cue.evidence import best_candidate
from endebias.robust.cue.mixture import Classes
from endebias.robust.cue.values import Cue
from endebias.robust.flips.model import Flips, fit_flips
from endebias.robust.flips.witnesses import Witnesses
from endebias.robust.learners.base import Design
from endebias.robust.learners.linear import TIE
from endebias.robust.learners.softmax import calibrate

# A cue needs this evidence, and more by what its removal would cost in balanced accuracy.
# Over the next stretch of evidence, it goes from being left in to being removed whole.
EVIDENCE, MOST_PRICE, RAMP = 0.05, 0.2, 0.05
LENIENCE = 0.15  # weight on labels at face value: under a strong cue, rare rows pass for flips
SURELY_WRONG = 0.05  # a label's probability
MANY_COLUMNS = 64  # with fewer, scaling rows to one length makes modes of its own
CORE_GAIN = 2 * TIE  # in log-likelihood
SAME_AS_COLUMN = 0.97  # the balanced accuracy with which one column gives a value of the cue
MOST_CLASSES = 20  # the search grows with their cube


@dataclass(frozen=True)
class Finding:
    cue: Cue | None = None  # of strength 0 if it is only to be reported
    flips: Flips | None = None  # given the cue, if any of it is removed
    column: int | None = None  # that the cue turned out to be


@dataclass(frozen=True)
class Search:
    """A column may be a real predictor, and so may a cue that nothing else can stand in for.

    Those are reported and left in, unless the user says to `accept` whatever is found.
    """

    accept: bool = False

    def __call__(
        self, design: Design, labels: np.ndarray, witnesses: Witnesses, neighbours: sparse.csr_array
    ) -> Finding:
        posterior = witnesses.flips.posterior(witnesses.votes)
        if len(posterior) > MOST_CLASSES:
            return Finding()
        lenient = (
            posterior + LENIENCE * np.eye(len(posterior))[labels].T
        ) * witnesses.votes.weights

        def look(rows: np.ndarray, guesses: np.ndarray) -> tuple[Finding, Flips | None]:
            present, classes = np.unique(guesses, return_inverse=True)
            if len(present) < 2:
                return Finding(), None
            found = best_candidate(rows, Classes.of(classes), neighbours)
            return self._weigh(*found, design, witnesses, lenient)

        first, flips = look(design.Z, posterior.argmax(axis=0))
        findings = [first]
        # A cue found among few rare rows has some of the class in it. It brings back more of them.
        if flips:
            guesses = flips.posterior(witnesses.votes).argmax(axis=0)
            second = look(design.Z, guesses)[0]
            if not _swapped(first.cue, second.cue, guesses):
                findings.insert(0, second)
        if first.column is None and max(map(_strength, findings)) < 1:
            # A cue that multiplies the signal, as colour does ink, shows in a row's direction.
            rows = normalize(design.Z) if design.Z.shape[1] >= MANY_COLUMNS else design.Z
            possible = posterior[labels, np.arange(len(labels))] > SURELY_WRONG
            findings.append(look(rows, np.where(possible, labels, posterior.argmax(axis=0)))[0])
        return max(findings, key=_strength)

    def _weigh(
        self,
        evidence: float,
        likelihood: np.ndarray,
        design: Design,
        witnesses: Witnesses,
        mass: np.ndarray,
    ) -> tuple[Finding, Flips | None]:
        """The finding, and the flips given the candidate if it came to that."""
        if evidence < EVIDENCE + RAMP / 2:
            return Finding(), None
        column = _same_column(design.X, likelihood.argmax(axis=1))
        if column is not None and not self.accept:
            return Finding(Cue(likelihood, 0.0), column=column), None
        votes, hint = witnesses.votes, Cue(likelihood).hint(mass)
        flips = witnesses.given(hint, with_core=True)
        spare = evidence - EVIDENCE - min(_price(flips, flips.posterior(votes)), MOST_PRICE)
        has_core = fit_flips([hint], votes).surprise - flips.surprise > CORE_GAIN
        strength = 1.0 if self.accept else min(spare / RAMP, 1.0) * has_core
        if spare <= 0 and not self.accept:
            return Finding(), flips
        return Finding(Cue(likelihood, strength), flips if strength else None, column), flips


def _strength(finding: Finding) -> float:
    return finding.cue.strength if finding.cue else -1.0


def _swapped(first: Cue | None, second: Cue | None, guesses: np.ndarray) -> bool:
    """Whether the second took the class for the cue. Only the rare rows can tell the two apart."""
    if first is None or second is None or first.likelihood.shape != second.likelihood.shape:
        return False
    before, after = first.likelihood.argmax(axis=1), second.likelihood.argmax(axis=1)
    usual = first.shares(np.eye(guesses.max() + 1)[guesses].T).argmax(axis=1)
    rare = before != usual[guesses]
    return 2 * (before != after)[rare].sum() > rare.sum()


def _price(flips: Flips, posterior: np.ndarray) -> float:
    """Balanced accuracy with the cue, less that of the last witness, which learnt without it."""
    mass = posterior / (posterior.sum(axis=1, keepdims=True) + 1e-9) / len(posterior)

    def accuracy(scores: np.ndarray) -> float:
        factor, biases, _ = calibrate(scores, mass)
        best = (factor * scores + biases[:, None]).argmax(axis=0)
        return mass[best, np.arange(len(best))].sum()

    return max(accuracy(flips.belief) - accuracy(flips.witnesses[-1]), 0.0)


def _same_column(X: np.ndarray, values: np.ndarray) -> int | None:
    """The column that alone gives some value of the cue, if one does."""
    for value in np.unique(values):
        inside = values == value
        # Only the likeliest columns, as a stump on all of an embedding is slow.
        gap = np.abs(X[inside].mean(axis=0) - X.mean(axis=0)) / (X.std(axis=0) + 1e-30)
        columns = np.argsort(-gap)[:5]
        stump = DecisionTreeClassifier(max_depth=1, class_weight="balanced", random_state=0)
        right = stump.fit(X[:, columns], inside).predict(X[:, columns]) == inside
        if not inside.all() and (right[inside].mean() + right[~inside].mean()) / 2 > SAME_AS_COLUMN:
            return int(columns[stump.tree_.feature[0]])
    return None
