"""An operating point: when a model flags a row as one class."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import codes, identity
from endebias.data.table import TEXT
from endebias.metrics.eval_set import Predictions

NO_AND_YES = [("0", "1"), ("-1", "1"), ("no", "yes"), ("false", "true")]
DECISIVE = 100  # a likelihood ratio, which chance exceeds at most once in as many times


@dataclass(frozen=True)
class OperatingPoint:
    flag: int  # a position in the classes
    share: float | None  # of the rows, to flag
    cost_ratio: float | None  # the cost of missing that class, where any other mistake costs 1
    probability: float | None = None  # above which a row is flagged, in place of ranking a batch

    def costs(self, classes: int) -> np.ndarray | None:
        """Of a mistake on a row of each class."""
        if self.cost_ratio is None:
            return None
        return np.where(np.arange(classes) == self.flag, self.cost_ratio, 1.0)

    def applied(self, given: Predictions) -> Predictions:
        """A row that is not flagged gets the likeliest of the other classes."""
        if given.probabilities is None:
            return given
        chance, others = given.probabilities[:, self.flag], given.probabilities.copy()
        others[:, self.flag] = -1
        if self.cost_ratio is not None:
            flagged = self.cost_ratio * chance > others.max(axis=1)
        elif self.probability is not None:
            flagged = chance > self.probability
        else:
            flagged = _top(chance, round(len(chance) * (self.share or 0)))
        return replace(given, values=np.where(flagged, self.flag, others.argmax(axis=1)))


class Flagging(NamedTuple):
    """The options of an operating point, as they were given."""

    flag: str | None = None
    share: float | None = None
    cost_ratio: float | None = None

    def point(self, classes: list[str] | None) -> OperatingPoint | None:
        flag, share, cost_ratio = self
        if flag is None and share is None and cost_ratio is None:
            return None
        if not classes:
            raise EndebiasError("An operating point needs classes, and this target is a quantity.")
        if (share is None) == (cost_ratio is None):
            raise EndebiasError(
                "To flag a class, give a share to flag or a cost ratio, but not both."
            )
        if share is not None and not 0 < share < 1:
            raise EndebiasError(f"The share to flag must be between 0 and 1, not {share:g}.")
        if cost_ratio is not None and not 0 < cost_ratio < np.inf:
            raise EndebiasError(f"The cost ratio must be a number above 0, not {cost_ratio:g}.")
        if flag is None:
            flag = next(
                (yes for no, yes in NO_AND_YES if {*map(identity, classes)} == {no, yes}), None
            )
        position = -1 if flag is None else codes(pd.Series([flag], dtype=TEXT), classes)[0]
        if position < 0:
            raise EndebiasError(
                f"Say with --flag which class to flag: one of {listed(classes, 10)}."
            )
        return OperatingPoint(int(position), share, cost_ratio)


def seem_balanced(probabilities: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the labels are far likelier once the probabilities are weighted by class shares."""
    shares = np.bincount(labels, minlength=probabilities.shape[1]) / len(labels)
    possible = probabilities[np.arange(len(labels)), labels] > 0
    weighted = shares[labels][possible] / (probabilities[possible] @ shares)
    return bool(np.log(weighted).sum() > np.log(DECISIVE))


def _top(scores: np.ndarray, number: int) -> np.ndarray:
    """Ties are broken by lot, since the rows' order may follow their labels."""
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))
    if 0 < number < len(scores) and scores[order[number - 1]] == scores[order[number]]:
        tied = counted((scores == scores[order[number]]).sum(), "row")
        notice(f"{tied} tie at the cut, so a fixed lot chose which of them to flag.")
    return np.argsort(order) < number
