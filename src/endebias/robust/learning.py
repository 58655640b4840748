"""From what a user gave to a finished fit. The classifier and the audit both come this way."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.crossfit.learners import Learner
from endebias.crossfit.learners.given import Given
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.learners.wrapped import Wrapped, own_rows
from endebias.crossfit.rows import Rows
from endebias.data.columns.roles import no_signal_advice
from endebias.data.entry import Entry
from endebias.data.featuriser import Encoded, Featuriser
from endebias.robust import arguments, cautions
from endebias.robust.inference import Policy
from endebias.robust.method import Method
from endebias.robust.outcome import Outcome

# Past these, trees take far longer than all else. An embedding's columns suit them badly.
MOST_TREE_COLUMNS, MOST_TREE_OUTPUTS, MOST_EMBEDDED = 256, 2000, 64


def learn(model: Any, entry: Entry) -> tuple[Outcome, Encoded, Featuriser]:
    """With the settings of a `RobustClassifier`. Cautions are raised as warnings too."""
    if model.flips not in ("auto", "none"):
        raise EndebiasError(f"flips must be 'auto' or 'none', not {model.flips!r}.")
    classes, votes = arguments.label_codes(entry)
    checked, labels = arguments.checked_codes(entry, classes), arguments.first_votes(votes)
    attribute, names = arguments.attribute_codes(arguments.with_cue(entry, model.cue), len(votes))
    encoded = (featuriser := Featuriser(model)).fit(entry.X, labels, entry.rows)
    groups, own = arguments.group_codes(entry, encoded), own_rows(model.estimator, entry.X, labels)
    rows = Rows(
        encoded.features, votes, checked, attribute, entry.weights, groups, len(classes), own
    )

    seed = check_random_state(model.random_state).randint(2**31 - 1)
    plain, trusted = encoded.plain, model.flips == "none"
    linear, other = _learners(model.estimator, plain, len(classes), seed)
    method = Method(linear, other, _policy(model.cue), plain, trusted)
    independent = arguments.without_echoes(votes)
    distinct, position = replace(rows, votes=independent).distinct()
    result = method.fit(distinct, np.random.default_rng(seed))

    column = result.cue_column
    outcome = Outcome(
        **vars(replace(result, findings=result.findings.take(position))),
        classes=classes,
        rows=replace(rows, X=None, own=None),
        learner=other.name if other and result.scorer.model else "linear",
        group_names=names,
        cue_name=None if column is None else featuriser.column(column),
        trusted=trusted,
        reads=type(own) if result.scorer.model and own is not None else None,
    )
    grave = [
        *cautions.unjudged(outcome, len(distinct), no_signal_advice(encoded.inputs)),
        *cautions.echoed(votes, independent),
        *cautions.opposed(outcome),
        *cautions.emptied(outcome),
        *cautions.hidden_group(outcome, bool(plain.all()) or isinstance(other, Given)),
    ]
    for caution in grave:
        warnings.warn(caution, stacklevel=3)
    for caution in (mild := [*cautions.left_in(outcome)]):
        notice(caution)
    return replace(outcome, cautions=[*grave, *mild]), encoded, featuriser


def _learners(
    estimator: Any, plain: np.ndarray, classes: int, seed: int
) -> tuple[bool, Learner | None]:
    """Whether the anchor may be linear, and what else it may be."""
    if isinstance(estimator, Given):
        return False, estimator
    if estimator is None or estimator in ("linear", "auto", "trees"):
        most = min(MOST_TREE_COLUMNS, MOST_TREE_OUTPUTS / classes)
        narrow = len(plain) <= most and (~plain).sum() <= MOST_EMBEDDED
        trees = estimator == "trees" or (estimator == "auto" and narrow)
        return estimator != "trees", Trees() if trees else None
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict_proba")):
        raise EndebiasError(
            "estimator must be 'auto', 'linear', 'trees' or a scikit-learn classifier with "
            f"predict_proba, not {estimator!r}."
        )
    return False, Wrapped(estimator, seed)


def _policy(cue: Any) -> Policy:
    if cue in ("off", None) or cue is False:
        return "off"
    return "accept" if cue == "accept" else "auto"
