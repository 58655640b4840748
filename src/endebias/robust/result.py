"""What a fit found: the model, and all that an audit may read."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from endebias.robust.cue.values import Cue
from endebias.robust.opinion import Scorer


@dataclass(frozen=True)
class Findings:
    """Of each training row. Arrays end in classes × rows."""

    posterior: np.ndarray  # of the true class, averaged over the range of the flips
    certain: np.ndarray  # the same, under the fewest flips that the data allow
    most: np.ndarray  # and under the most
    prior: np.ndarray  # the chance of each true class by the features alone
    held_out: np.ndarray  # the model's scores, from fits that have not seen the row's fold
    plain: np.ndarray  # the anchor's
    unit: np.ndarray  # shared by a person's rows, and by copies; −1 for a row that is not scored
    cue: Cue | None = None

    def take(self, rows: np.ndarray) -> Self:
        arrays: dict[str, Any] = {k: v[..., rows] for k, v in vars(self).items() if k != "cue"}
        return replace(self, **arrays, cue=self.cue and Cue(self.cue.likelihood[rows]))


@dataclass(frozen=True, kw_only=True)
class Result:
    scorer: Scorer
    findings: Findings
    judged: np.ndarray  # for each class, whether its labels could be doubted at all
    second_share: float = 0.0  # of the model that is the second opinion
    settled: bool = False  # whether checked rows or second labels pinned the rates down
    removed: bool = False  # whether the cue was given, or found and taken out
    cue_column: int | None = None
    opposed: tuple[int, ...] = ()  # the groups whose labels go against the others'
