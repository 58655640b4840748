"""END on a user's data set: the model, and held-out answers of the whole procedure."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_random_state

from endebias.core.layers import Layer, forward
from endebias.crossfit.folds import Folds, plan_folds
from endebias.crossfit.model import Model
from endebias.data.columns.scaling import Scaling
from endebias.data.dataset import Dataset
from endebias.end.options import NetworkOptions, checked
from endebias.end.search import Fitted, fit_network
from endebias.metrics.eval_set import Predictions
from endebias.metrics.scores import answers
from endebias.saved.trained import Trained

FEWEST_TO_CHOOSE_TAU = 200  # below this, the rows held out to choose τ are a handful
ENOUGH_HELD_OUT = 1000  # independent rows; each further fold costs a whole fit
MOST_TO_SCORE = 30_000  # rows
FOR_CLASSES = {"copies": 20, "weight_decay": 0.01}
FOR_A_QUANTITY = {"copies": 2, "weight_decay": 0.0001}


def options_for(dataset: Dataset, parameters: dict[str, Any]) -> NetworkOptions:
    """From an estimator's `parameters`, of which None stands for the default."""
    given = {key: value for key, value in parameters.items() if value is not None}
    seed = check_random_state(given.pop("random_state", None)).randint(2**31)
    defaults = FOR_A_QUANTITY if dataset.classes is None else FOR_CLASSES
    options = checked(NetworkOptions, **(defaults | given), seed=seed)
    if options.tau and len(dataset) < FEWEST_TO_CHOOSE_TAU:
        message = (
            f"END needs {FEWEST_TO_CHOOSE_TAU} rows and has {len(dataset)}, so the fit is plain."
        )
        warnings.warn(message, stacklevel=4)
        return options.model_copy(update={"tau": ()})
    return options


def learn(dataset: Dataset, options: NetworkOptions) -> Fitted:
    folds = _folds(dataset, options.seed) if len(options.tau) > 1 else None
    return _fit(dataset, np.arange(len(dataset)), options, folds)


def trained(dataset: Dataset, options: NetworkOptions, fitted: Fitted) -> Trained:
    """END may have fallen back on a plain fit."""
    options = options if fitted.tau else options.model_copy(update={"tau": ()})
    held_out, units = _held_out(dataset, options)
    return replace(as_trained(fitted.layers, fitted.tau), held_out=held_out, units=units)


def as_trained(layers: list[Layer], tau: float | None) -> Trained:
    return Trained("end" if tau else "plain", Model(*layers[-1]), hidden=layers[:-1])


def _held_out(
    dataset: Dataset, options: NetworkOptions
) -> tuple[dict[str, Predictions], np.ndarray]:
    """From fits that chose even τ without the row's fold; and each row's unit, or −1."""
    models = {"plain": options.model_copy(update={"tau": ()})}
    models |= {"end": options} if options.tau else {}
    folds, rng = _folds(dataset, options.seed), np.random.default_rng(options.seed)
    sampled, units = rng.permutation(len(dataset)) < MOST_TO_SCORE, np.full(len(dataset), -1)
    outputs = {name: np.zeros((len(dataset), len(dataset.class_names or [0]))) for name in models}
    for train, test in folds.splits:
        train = train[sampled[train]]
        for name, each in models.items():
            fitted = _fit(dataset, train, each, folds.take(train))
            outputs[name][test] = forward(fitted.layers, dataset.X[test])
        units[test] = folds.unit[test]
        if len(np.unique(units)) > ENOUGH_HELD_OUT:
            break
    return {
        name: Predictions(answers(each), None if dataset.classes is None else softmax(each, axis=1))
        for name, each in outputs.items()
    }, units


def _folds(dataset: Dataset, seed: int) -> Folds:
    rng = np.random.default_rng(seed)
    return plan_folds(dataset.X, dataset.y, dataset.groups, dataset.times, rng)


def _fit(
    dataset: Dataset, rows: np.ndarray, options: NetworkOptions, folds: Folds | None
) -> Fitted:
    """The layers take the features as they are, and give a quantity in its own unit."""
    X = dataset.X if len(rows) == len(dataset) else dataset.X[rows]
    y = np.where(dataset.is_checked, dataset.checked, dataset.y)[rows]
    scaling = Scaling.by_kind(X)
    if dataset.classes is not None:
        fitted = fit_network(scaling.apply(X), y.astype(int), len(dataset.classes), options, folds)
        layers = fitted.layers
    else:
        target = Scaling.standard(y)
        fitted = fit_network(scaling.apply(X), (y - target.mean) / target.unit, 0, options, folds)
        weights, biases = fitted.layers[-1]
        layers = [*fitted.layers[:-1], (weights * target.unit, biases * target.unit + target.mean)]
    return replace(fitted, layers=[scaling.restore(*layers[0]), *layers[1:]])
