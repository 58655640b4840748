"""Find a cue in the features, if the evidence for one is strong."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from endebias.crossfit.softmax import CLEAR
from endebias.robust.cue.evidence import best_candidate
from endebias.robust.cue.mixture import Classes
from endebias.robust.cue.values import Cue
from endebias.robust.flips.evidence import Evidence
from endebias.robust.flips.transition import fit_flips

STRONG = 0.15  # the evidence that a cue needs to be removed; half of it, to be mentioned
SURELY_WRONG = 0.05  # a label's probability
SAME_AS_COLUMN = 0.97  # the balanced accuracy with which one column gives a value of the cue


@dataclass(frozen=True)
class Found:
    cue: Cue
    evidence: Evidence  # of the true classes. Its last two sources are the cue and the core.
    strength: float  # of the evidence for it
    core: float  # what the other features add to the cue, in log-likelihood

    @property
    def strong(self) -> bool:
        return self.strength > STRONG


def search(
    Z: np.ndarray,
    labels: np.ndarray,
    evidence: Evidence,
    neighbours: sparse.csr_array,
    given: Callable[[Cue], Evidence],
    thorough: bool,
) -> Found | None:
    def look(rows: np.ndarray, guesses: np.ndarray, weak: float = STRONG / 2) -> Found | None:
        present, classes = np.unique(guesses, return_inverse=True)
        if len(present) < 2:
            return None
        strength, likelihood = best_candidate(rows, Classes.of(classes), neighbours, thorough)
        if strength < weak:
            return None
        informed = given(cue := Cue(likelihood))
        core = beyond_cue(cue, informed)
        return Found(cue, informed, strength, core) if core > CLEAR / 2 else None

    posterior = evidence.posterior
    looks = [first := look(Z, posterior.argmax(axis=0))]
    # A cue found among few rare rows has some of the class in it. It brings back more of them.
    if thorough and first:
        looks.append(look(Z, first.evidence.posterior.argmax(axis=0)))
    # Under a strong cue, rare rows pass for flips, so believe more labels. Real flips then look
    # like a cue, so ask for more. One that multiplies the signal shows in a row's direction.
    if thorough and not any(each and each.strong for each in looks):
        possible = posterior[labels, np.arange(len(labels))] > SURELY_WRONG
        guesses = np.where(possible, labels, posterior.argmax(axis=0))
        looks.append(look(normalize(Z), guesses, 2 * STRONG))
    if not (found := [each for each in looks if each]):
        return None
    # A look can take the class for the cue, which leaves little for the core to say.
    best = max(found, key=lambda each: each.strength * each.core)
    return replace(best, strength=max(each.strength for each in found))


def same_column(X: np.ndarray, among: np.ndarray, values: np.ndarray) -> int | None:
    """The column that alone gives some value of the cue, if one does."""
    X = X[:, among]
    for value in np.unique(values) if len(among) else ():
        inside = values == value
        stump = DecisionTreeClassifier(max_depth=1, class_weight="balanced", random_state=0)
        right = stump.fit(X, inside).predict(X) == inside
        if not inside.all() and (right[inside].mean() + right[~inside].mean()) / 2 > SAME_AS_COLUMN:
            return int(among[stump.tree_.feature[0]])
    return None


def beyond_cue(cue: Cue, evidence: Evidence) -> float:
    """What the other features add to the cue. If nothing, the supposed cue is the signal."""
    adjustment, core = evidence.sources[-2:]
    direction = np.log(cue.likelihood[:, cue.shares(evidence.posterior).argmax(axis=1)].T + 1e-6)
    # A model that was denied the cue's values can still learn its direction.
    within = Classes.of(np.unique(cue.likelihood.argmax(axis=1), return_inverse=True)[1]).centred
    learnt, along = (within((scores - scores.mean(axis=0)).T) for scores in (core, direction))
    if ((along @ np.linalg.lstsq(along, learnt, 1e-4)[0]) ** 2).sum() > (learnt**2).sum() / 2:
        return 0.0
    return fit_flips(np.array([adjustment, direction]), evidence.votes).loss - evidence.flips.loss
