"""`audit`: the verdicts, and all that a person needs to act on them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.notices import notice
from endebias.crossfit.learners.given import Given, log_probabilities
from endebias.data.columns.encoding import Array
from endebias.data.columns.leaks import report_leaks
from endebias.data.entry import Entry, enter
from endebias.data.featuriser import Encoded
from endebias.data.formats.per_row import INDEXED, in_order, is_default
from endebias.review import columns as readable
from endebias.review.fairness import accusations, unevenness
from endebias.review.groups import group_values, groups_table
from endebias.review.quantities import is_quantity, quantity_audit
from endebias.review.traits import Columns
from endebias.review.verdicts import review_order, verdicts
from endebias.robust.arguments import first_votes, label_codes
from endebias.robust.claims import MODELS
from endebias.robust.classifier import RobustClassifier
from endebias.robust.flips.range import HARDLY_ANY
from endebias.robust.learning import learn
from endebias.robust.outcome import Outcome
from endebias.robust.quantities import regressor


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
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)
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
    groups: ArrayLike | None = None,
    flips: Literal["auto", "none"] = "auto",
    task: Literal["classification", "regression"] | None = None,
) -> Audit:
    """Tell rows whose label is wrong from rows that are merely unusual for their class.

    The arguments are those of `RobustClassifier`. `probabilities` are your own model's for rows
    that it did not train on, with a column for each class in sorted order. X then only serves to
    name groups, and may be None.

    `y` is a quantity if it holds fractions or numbers that rarely repeat, or if `task` says so.
    The arguments are then those of `RobustRegressor`.
    """
    if is_quantity(y, task):
        if probabilities is not None or cue not in ("auto", "off", None, False):
            raise EndebiasError("y is a quantity, and probabilities and a cue need classes.")
        known: dict[str, Any] = {"sensitive_features": sensitive_features, "verified": verified}
        with named_errors():
            entry = enter(X, y, **known, groups=groups, quantity=True)
            fitted = regressor.RobustRegressor(random_state, estimator=estimator, flips=flips)
            encoded = regressor.learn(fitted, entry)
        assert encoded.table is not None
        columns = readable.of_table(encoded.table, encoded.inputs, encoded.features)
        return _over_all_rows(Audit(**quantity_audit(fitted.outcome_, columns)), entry)
    model = RobustClassifier(random_state, estimator=estimator, cue=cue, flips=flips)
    with named_errors():
        unnamed = X is None and probabilities is not None
        given = np.empty((len(np.asarray(y, object)), 0)) if unnamed else X
        entry = enter(
            given, y, sensitive_features=sensitive_features, verified=verified, groups=groups
        )
        if probabilities is None:
            outcome, encoded, _ = learn(model, entry)
            assert encoded.table is not None
            columns = readable.of_table(encoded.table, encoded.inputs, encoded.features)
        else:
            columns = readable.of_any(entry.X, len(entry.rows))
            report_leaks(columns.plain, first_votes(label_codes(entry)[1]))
            model.set_params(estimator=Given(), cue="off")
            outcome = learn(model, replace(entry, X=_own_model(probabilities, entry)))[0]
    annotators = y.columns if isinstance(y, pd.DataFrame) else None
    return _over_all_rows(read_off(outcome, columns, annotators), entry)


def _own_model(probabilities: Any, entry: Entry) -> Encoded:
    own_index = isinstance(probabilities, INDEXED) and not is_default(probabilities.index)
    if own_index or isinstance(entry.X, INDEXED):
        probabilities = in_order("probabilities", probabilities, entry.index)
    elif isinstance(probabilities, INDEXED) and not is_default(entry.index):
        notice("probabilities has another index than y, so it was read by position.")
    features = log_probabilities(probabilities, label_codes(entry)[0].tolist())
    if len(features) != len(entry.index):
        raise EndebiasError(f"y has {len(entry.index)} rows, and probabilities {len(features)}.")
    return Encoded(features[entry.rows], [Array(width=features.shape[1])])


def _over_all_rows(result: Audit, entry: Entry) -> Audit:
    """A row without a label keeps an empty line, so that the lines match the input's."""
    positions = np.arange(len(entry.index))
    rows = result.rows.set_axis(entry.rows).reindex(positions).assign(row=positions)
    examples = [entry.rows[found].tolist() for found in result.groups.examples]
    return replace(
        result,
        rows=rows.set_axis(entry.index),
        groups=result.groups.assign(examples=examples),
        _members=[entry.spread(members, False) for members in result._members],
        _order=entry.rows[result._order],
    )


def read_off(outcome: Outcome, columns: Columns, annotators: Any = None) -> Audit:
    """The fit has raised its own cautions. Those that are added here are given as notices."""
    rows, values = verdicts(outcome), group_values(outcome)
    groups, members, scores = groups_table(outcome, columns)
    named = groups.description[groups.kind != "weak"].tolist()
    names = dict(zip(np.unique(values), named, strict=False))
    counts = accusations(rows, pd.Series(values).map(lambda value: names.get(value, "(all)")))
    labelled = (outcome.rows.votes >= 0).sum(axis=0)
    for caution in (added := [*_doubt(rows, outcome), *_no_gain(outcome), *unevenness(counts)]):
        notice(caution)
    return Audit(
        rows=rows,
        flip_rates=pd.Series(
            outcome.flip_rates(outcome.findings.posterior), outcome.classes, name="flip_rate"
        ),
        cue_found=outcome.removed,
        flip_range=pd.DataFrame(outcome.flip_range, outcome.classes, ["low", "high"]),
        groups=groups,
        scores=scores,
        accusations=counts,
        annotators=pd.DataFrame(
            {"labels": labelled, "reliability": outcome.reliability}, annotators
        ),
        cautions=[*outcome.cautions, *added],
        held_out=outcome.held_out,
        _members=members,
        _order=review_order(outcome),
    )


def _no_gain(outcome: Outcome) -> list[str]:
    plain, robust = (outcome.held_out.estimate["as given", name, "worst_group"] for name in MODELS)
    if robust > plain or not outcome.judged.any():
        return []
    reason = ""
    if outcome.removed and len(outcome.group_names) < 2:
        reason = " Removing a cue costs accuracy on rows like these, and pays where it misleads."
    elif outcome.wrong_share[1] > HARDLY_ANY:
        reason = " Wrong labels can hide a gain: evaluate --sample can tell, from checked rows."
    return [
        "On held-out rows, with the labels as given, the robust model gained nothing over the "
        f"plain one: the worst group has {robust:.3f} against {plain:.3f}.{reason}"
    ]


def _doubt(rows: pd.DataFrame, outcome: Outcome) -> list[str]:
    unsure, sure = ((rows.verdict == kind).mean() for kind in ("check", "mislabelled"))
    if outcome.settled or unsure < max(0.05, sure):
        return []
    return [
        f"In {unsure:.0%} of rows the inputs point to another class, but the data cannot tell "
        "wrong labels from outcomes that are hard to predict. Those rows are marked check, and "
        "are not accused. Checking 200 rows would settle how many labels are wrong."
    ]
