"""From a data set to a finished fit. The classifier, the audit and `fit` all come this way."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.crossfit.learners import Learner
from endebias.crossfit.learners.given import Given
from endebias.crossfit.learners.trees import Forest, Trees
from endebias.crossfit.learners.wrapped import Wrapped, own_rows
from endebias.crossfit.model import Model
from endebias.crossfit.rows import Rows
from endebias.data.columns.encoding import source_column
from endebias.data.columns.roles import no_signal_advice
from endebias.data.dataset import Dataset
from endebias.metrics.eval_set import Predictions
from endebias.robust import cautions
from endebias.robust.echoes import without_echoes
from endebias.robust.method import Method
from endebias.robust.outcome import Outcome
from endebias.robust.settings import Settings
from endebias.saved.trained import Trained

# Past these, trees take far longer than all else. An embedding's columns suit them badly.
MOST_TREE_COLUMNS, MOST_TREE_OUTPUTS, MOST_EMBEDDED = 256, 2000, 64


def learn(dataset: Dataset, settings: Settings) -> Outcome:
    """Cautions are raised as warnings too."""
    classes, votes, inputs = dataset.classes, dataset.votes, dataset.roles.inputs
    assert classes is not None
    attribute, names = dataset.attribute_codes()
    own = own_rows(settings.estimator, dataset.own, dataset.y)
    rows = Rows(
        dataset.X,
        votes,
        dataset.checked,
        attribute,
        dataset.weights,
        dataset.groups,
        len(classes),
        own,
    )

    seed, plain, trusted = settings.seed(), dataset.tabular, settings.flips == "none"
    linear, other = _learners(settings.estimator, plain, len(classes), seed)
    method = Method(linear, other, settings.cue_policy, plain, trusted)
    independent = without_echoes(votes)
    distinct, position = replace(rows, votes=independent).distinct()
    result = method.fit(distinct, np.random.default_rng(seed))

    column = result.cue_column
    outcome = Outcome(
        **vars(replace(result, findings=result.findings.take(position))),
        classes=classes,
        rows=replace(rows, X=None, own=None),
        learner=other.name if other and result.scorer.model else "linear",
        group_names=names,
        cue_name=None if column is None else source_column(inputs, column),
        trusted=trusted,
        reads=type(own) if result.scorer.model and own is not None else None,
    )
    grave = [
        *cautions.unjudged(outcome, len(distinct), no_signal_advice(inputs)),
        *cautions.echoed(votes, independent),
        *cautions.opposed(outcome),
        *cautions.emptied(outcome),
        *cautions.hidden_group(outcome, bool(plain.all()) or isinstance(other, Given)),
    ]
    for caution in grave:
        warnings.warn(caution, stacklevel=3)
    for caution in (mild := [*cautions.left_in(outcome)]):
        notice(caution)
    return replace(outcome, cautions=[*grave, *mild])


def trained(outcome: Outcome) -> Trained:
    scorer = outcome.scorer
    trees = scorer.model.booster if isinstance(scorer.model, Forest) else None
    own = None if trees else scorer.model
    model = Model(scorer.weights, scorer.biases, None, trees, own, scorer.factor)
    findings, (scale, biases) = outcome.findings, outcome.real_shares
    chances = softmax(scale * findings.held_out.T + biases, axis=1)
    held_out = {
        "plain": Predictions(findings.plain.argmax(axis=0)),
        "robust": Predictions(findings.held_out.argmax(axis=0), chances),
    }
    return Trained("robust", model, held_out, findings.unit, outcome.learner, (scale, biases))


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
