"""`audit`: the verdicts, and all that a person needs to act on them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.core.errors import EndebiasError
from endebias.inputs.encoding import encode
from endebias.inputs.frames import as_frame, frame_table
from endebias.inputs.notices import notice
from endebias.review import columns as readable
from endebias.review.fairness import accusations, unevenness
from endebias.review.groups import group_values, groups_table
from endebias.review.traits import Columns
from endebias.review.verdicts import review_order, verdicts
from endebias.robust.arguments import label_codes
from endebias.robust.classifier import RobustClassifier
from endebias.robust.learners.given import Given, log_probabilities

HARM = 0.05  # in worst-group accuracy; a small group's moves less than that by luck


@dataclass(frozen=True)
class Audit:
    """docs/audit.md explains each part."""

    rows: pd.DataFrame
    flip_rates: pd.Series
    cue_found: bool
    flip_range: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    accusations: pd.DataFrame = field(default_factory=pd.DataFrame)
    annotators: pd.DataFrame = field(default_factory=pd.DataFrame)
    cautions: list[str] = field(default_factory=list)
    _members: list[np.ndarray] = field(default_factory=list, repr=False)  # of each group
    _order: np.ndarray = field(default_factory=lambda: np.empty(0, int), repr=False)

    def to_check(self, budget: int) -> pd.DataFrame:
        """The rows most worth a person's time, best first."""
        if budget < 0:
            raise EndebiasError(f"The budget must be 0 or more, not {budget}.")
        return self.rows.iloc[self._order[:budget]]


def audit(
    X: Any,
    y: ArrayLike,
    *,
    sensitive_features: ArrayLike | None = None,
    random_state: int | None = 0,
    verified: ArrayLike | None = None,
    probabilities: ArrayLike | None = None,
    estimator: Any = "auto",
    cue: Any = "auto",
) -> Audit:
    """Tell rows whose label is wrong from rows that are merely unusual for their class.

    The arguments are those of `RobustClassifier`. `probabilities` are your own model's for rows
    that it did not train on, with a column for each class in sorted order. X then only serves to
    name groups, and may be None.
    """
    features = X = as_frame(X)
    if probabilities is not None:
        classes = label_codes(y, len(np.asarray(y, object)))[0].tolist()
        features, estimator, cue = log_probabilities(probabilities, classes), Given(), "off"
        if X is not None and np.shape(X)[0] != len(features):
            raise EndebiasError(f"X has {np.shape(X)[0]} rows, and probabilities {len(features)}.")
    model = RobustClassifier(random_state, estimator=estimator, cue=cue)
    model.fit(features, y, sensitive_features, verified=verified)
    if model._inputs:
        table = frame_table(X)
        columns = readable.of_table(table, model._inputs, encode(table, model._inputs))
    else:
        columns = readable.of_any(X, len(model.cue_))
    annotators = y.columns if isinstance(y, pd.DataFrame) else None
    result = read_off(model, columns, annotators)
    for holder in (y, X):
        if isinstance(holder, pd.DataFrame | pd.Series):
            result.rows.index = holder.index
    for caution in result.cautions[len(model._cautions) :]:
        notice(caution)
    return result


def read_off(model: RobustClassifier, columns: Columns, annotators: Any = None) -> Audit:
    rows, values = verdicts(model), group_values(model)
    groups, members, scores = groups_table(model, columns)
    named = groups.description[groups.kind != "weak"].tolist()
    names = dict(zip(np.unique(values), named, strict=False))
    counts = accusations(rows, pd.Series(values).map(lambda value: names.get(value, "(all)")))
    labelled = (model._rows.votes >= 0).sum(axis=0)
    return Audit(
        rows=rows,
        flip_rates=pd.Series(model.flip_rates_, model.classes_, name="flip_rate"),
        cue_found=model.cue_found_,
        flip_range=pd.DataFrame(model.flip_range_, model.classes_, ["low", "high"]),
        groups=groups,
        scores=scores,
        accusations=counts,
        annotators=pd.DataFrame(
            {"labels": labelled, "reliability": model.reliability_}, annotators
        ),
        cautions=[*model._cautions, *_doubt(rows, model), *_harm(scores), *unevenness(counts)],
        _members=members,
        _order=review_order(model),
    )


def _harm(scores: pd.DataFrame) -> list[str]:
    plain, robust = scores.worst_group
    if not robust < plain - HARM:
        return []
    return [
        f"On held-out rows the worst group does better under a plain model with balanced classes: "
        f"{plain:.2f} against {robust:.2f}. Compare both on a clean test set before you ship."
    ]


def _doubt(rows: pd.DataFrame, model: RobustClassifier) -> list[str]:
    unsure, sure = ((rows.verdict == kind).mean() for kind in ("check", "mislabelled"))
    if model._result.settled or unsure < max(0.05, sure):
        return []
    return [
        f"In {unsure:.0%} of rows the inputs point to another class, but the data cannot tell "
        "wrong labels from outcomes that are hard to predict. Those rows are marked check, and "
        "are not accused. Checking 200 rows would settle how many labels are wrong."
    ]
