"""`audit`: the verdicts, and all that a person needs to act on them."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.notices import notice
from endebias.crossfit.learners.given import Given, log_probabilities
from endebias.data import from_python
from endebias.data.columns.leaks import report_leaks
from endebias.data.dataset import Dataset
from endebias.data.formats.per_row import INDEXED, in_order, is_default
from endebias.metrics.intervals import Interval
from endebias.review import columns as readable
from endebias.review.fairness import accusations, unevenness
from endebias.review.findings import findings
from endebias.review.groups import group_values, groups_table
from endebias.review.picks import Picker, covering
from endebias.review.quantities import is_quantity, quantity_audit
from endebias.review.traits import Columns
from endebias.review.verdicts import verdicts
from endebias.robust.classifier import RobustClassifier
from endebias.robust.learning import Start, learn
from endebias.robust.outcome import Outcome
from endebias.robust.quantities import regressor
from endebias.robust.quantities.regressor import RobustRegressor
from endebias.robust.settings import Settings
from endebias.saved.trained import Trained


@dataclass(frozen=True)
class Audit:
    """docs/audit.md explains each part."""

    rows: pd.DataFrame
    flip_rates: pd.Series
    cue_found: bool
    _trained: Trained = field(repr=False)  # the model that was fitted on the way
    _picker: Picker = field(repr=False)
    wrong_share: Interval | None = None
    flip_range: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    accusations: pd.DataFrame = field(default_factory=pd.DataFrame)
    annotators: pd.DataFrame = field(default_factory=pd.DataFrame)
    cautions: list[str] = field(default_factory=list)
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)
    findings: list[str] = field(default_factory=list)
    ambiguity: str = ""  # what checks must settle before a model can be relied on
    _members: list[np.ndarray] = field(default_factory=list, repr=False)  # of each group

    def to_check(self, budget: int) -> pd.DataFrame:
        """The rows to check, in order. Every second one is part of a random sample.

        Add a column `checked` with their true labels, and give the frame as `verified`. Its column
        `design` records how the sample was drawn.
        """
        if budget < 0:
            raise EndebiasError(f"The budget must be 0 or more, not {budget}.")
        rows, design = self._picker(budget)
        if len(self.rows) > len(self._picker.dataset):  # It has lines for rows without a label.
            rows = self._picker.dataset.rows[rows]
        return self.rows.iloc[rows].assign(design=design)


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

    Returns
    -------
    Audit
        With `rows`, `groups`, `held_out`, `wrong_share`, `cautions` and `to_check(budget)`.

    Examples
    --------
    >>> truth = np.arange(600) % 2
    >>> X = np.random.default_rng(0).normal(2 * truth[:, None], size=(600, 3))
    >>> y = np.where(np.arange(600) % 5 == 0, 1 - truth, truth)  # A fifth are wrong.
    >>> picks = audit(X, y).to_check(100)
    >>> picks["checked"] = truth[picks.row]
    >>> share = audit(X, y, verified=picks).wrong_share
    >>> share.low < 0.2 < share.high
    True
    """
    quantity, settings = is_quantity(y, task), Settings(estimator, cue, flips, random_state)
    known = {"sensitive_features": sensitive_features, "verified": verified, "groups": groups}
    given: dict[str, Any] = known | {"quantity": quantity, "cue": settings.cue_column}
    with named_errors():
        if probabilities is None:
            dataset = (RobustRegressor if quantity else RobustClassifier)()._dataset(X, y, **given)
            result = investigate(dataset, settings)
        else:
            X = np.empty((len(np.asarray(y, object)), 0)) if X is None else X
            dataset = from_python.labelled(X, y, **given)
            own = _own_model(probabilities, dataset)
            columns = readable.of_any(dataset.own, len(dataset))
            report_leaks(columns.plain, dataset.y)
            result = investigate(dataset, settings, own, columns)
    if len(result.annotators):
        names = y.columns if isinstance(y, pd.DataFrame) else range(len(result.annotators))
        result = replace(result, annotators=result.annotators.set_axis(names))
    return _over_all_rows(result, dataset)


def investigate(
    dataset: Dataset,
    settings: Settings,
    own_model: np.ndarray | None = None,
    columns: Columns | None = None,
    start: Start | None = None,
) -> Audit:
    """Fit, and read the audit off the fit. `own_model` holds held-out log-probabilities."""
    columns = columns or readable.of_table(dataset.table, dataset.roles.inputs, dataset.X)
    seed = settings.seed()
    if dataset.classes is None:
        return Audit(**quantity_audit(regressor.learn(dataset, settings), columns, seed))
    if own_model is not None:
        dataset = dataset.with_features(own_model)
        settings = replace(settings, estimator=Given(), cue="off")
    return read_off(learn(dataset, settings, start), columns, seed)


def _own_model(probabilities: Any, dataset: Dataset) -> np.ndarray:
    if not (classes := dataset.class_names):
        raise EndebiasError("y is a quantity, and probabilities and a cue need classes.")
    own_index = isinstance(probabilities, INDEXED) and not is_default(probabilities.index)
    if own_index or isinstance(dataset.own, INDEXED):
        probabilities = in_order("probabilities", probabilities, dataset.index)
    elif isinstance(probabilities, INDEXED) and not is_default(dataset.index):
        notice("probabilities has another index than y, so it was read by position.")
    features = log_probabilities(probabilities, classes)
    if len(features) != len(dataset.index):
        raise EndebiasError(f"y has {len(dataset.index)} rows, and probabilities {len(features)}.")
    return features[dataset.rows]


def _over_all_rows(result: Audit, dataset: Dataset) -> Audit:
    """A row without a label keeps an empty line, so that the lines match the input's."""
    positions = np.arange(len(dataset.index))
    rows = result.rows.set_axis(dataset.rows).reindex(positions).assign(row=positions)
    examples = [dataset.rows[found].tolist() for found in result.groups.examples]
    return replace(
        result,
        rows=rows.set_axis(dataset.index),
        groups=result.groups.assign(examples=examples),
        _members=[dataset.spread(members, False) for members in result._members],
    )


def read_off(outcome: Outcome, columns: Columns, seed: int) -> Audit:
    """The fit has raised its own cautions. Those that are added here are for the page."""
    rows, values, dataset = verdicts(outcome), group_values(outcome), outcome.dataset
    groups, members, scores = groups_table(outcome, columns)
    named = groups.description[groups.kind != "weak"].tolist()
    names = dict(zip(np.unique(values), named, strict=False))
    counts = accusations(rows, pd.Series(values).map(lambda value: names.get(value, "(all)")))
    annotators = {"labels": (dataset.votes >= 0).sum(axis=0), "reliability": outcome.reliability}
    return Audit(
        rows=rows,
        flip_rates=outcome.flip_rates.estimate.rename("flip_rate"),
        cue_found=outcome.balances_cue,
        wrong_share=outcome.by_sample.wrong_share if outcome.by_sample else None,
        flip_range=outcome.flip_rates[["low", "high"]],
        groups=groups,
        scores=scores,
        accusations=counts,
        annotators=pd.DataFrame(annotators, dataset.label_columns),
        cautions=[*outcome.cautions, *_doubt(rows, outcome), *unevenness(counts)],
        held_out=outcome.scores,
        findings=list(findings(outcome)),
        _trained=outcome.trained,
        _picker=Picker(dataset, outcome.held_out.argmax(axis=0), partial(covering, outcome), seed),
        _members=members,
    )


def _doubt(rows: pd.DataFrame, outcome: Outcome) -> list[str]:
    unsure, sure = ((rows.verdict == kind).mean() for kind in ("check", "mislabelled"))
    if outcome.taught or unsure < max(0.05, sure):
        return []
    return [
        f"In {unsure:.0%} of rows the inputs point to another class, but the data cannot tell "
        "wrong labels from outcomes that are hard to predict. Those rows are marked check."
    ]
