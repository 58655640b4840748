"""`save` and `load`: Python's way to the folder that `fit` writes and `predict` reads."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError
from endebias.crossfit.model import Model as Head
from endebias.data.cells.categories import as_text
from endebias.data.columns.encoding import Array
from endebias.data.estimator import Estimator
from endebias.input_noise.classifier import LOG_ODDS_PER_UNIT, InputNoiseClassifier
from endebias.input_noise.measurements.transformer import RegressionCalibration
from endebias.metrics.operating import Flagging
from endebias.saved.model import Model
from endebias.saved.trained import Trained


def save(
    model: Any,
    path: str | PathLike[str],
    *,
    flag: Any = None,
    flag_share: float | None = None,
    cost_ratio: float | None = None,
) -> None:
    """Save a fitted model as a folder of JSON and safetensors, with no pickle.

    `model` is any of our estimators, a `Pipeline` of `RegressionCalibration` and one of them, or
    what `load` gave. With `flag_share` or `cost_ratio`, the model keeps a threshold for the class
    `flag`, so that one row gets the answer that it would get in a batch. The share is that of the
    held-out training rows.

    Examples
    --------
    >>> import endebias, tempfile
    >>> X = pd.DataFrame({"income": np.linspace(0, 99, 200)})
    >>> fitted = endebias.RobustClassifier(random_state=0).fit(X, X.income > 50)
    >>> with tempfile.TemporaryDirectory() as path:
    ...     save(fitted, path, flag_share=0.1)
    ...     load(path).predict(pd.DataFrame({"income": [55, 95]})).tolist()
    [False, True]
    """
    flagging = Flagging(None if flag is None else str(flag), flag_share, cost_ratio)
    if not isinstance(model, Model):
        model = _converted(model)
    model.with_threshold(flagging).write(Path(path))


def load(path: str | PathLike[str]) -> Model:
    """The `Model` in a folder that `save` or `endebias fit` wrote, in any release.

    Examples
    --------
    >>> import endebias, tempfile
    >>> X = pd.DataFrame({"income": np.linspace(0, 99, 200)})
    >>> fitted = endebias.RobustClassifier(random_state=0).fit(X, X.income > 50)
    >>> with tempfile.TemporaryDirectory() as path:
    ...     save(fitted, path)
    ...     load(path).predict({"income": 70}).tolist()
    [True]
    """
    return Model.read(Path(path))


def _converted(model: Any) -> Model:
    about: dict[str, Any] = {}
    if (
        isinstance(model, Pipeline)
        and len(model) == 2
        and isinstance(model[0], RegressionCalibration)
    ):
        about["calibration"], model = getattr(model[0], "_calibration", None), model[1]
    if not isinstance(model, Estimator | InputNoiseClassifier):
        raise EndebiasError(
            f"Only endebias's own models can be saved, and not a {type(model).__name__}: that "
            "would take pickle, and loading a pickle can run any code."
        )
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise EndebiasError("Fit the model before you save it.") from error
    if isinstance(model, Estimator):
        trained, inputs, target = model._trained(), model._inputs, model._target
    else:
        names = [*map(str, getattr(model, "feature_names_in_", []))]
        trained, inputs, target = (
            _linear(model),
            [Array(width=model.n_features_in_, columns=names)],
            "y",
        )
    classes = None
    if hasattr(model, "classes_"):
        labels = model.classes_.tolist()
        classes = as_text(pd.Series(labels)).tolist()
        about["labels"] = labels if isinstance(labels[0], bool | int | float | str) else None
    seed = model.random_state if isinstance(model.random_state, int) else None
    return Model.of(trained, seed=seed, target=target, classes=classes, inputs=inputs, **about)


def _linear(model: InputNoiseClassifier) -> Trained:
    second = np.array([0, LOG_ODDS_PER_UNIT.get(model.loss, 1.0)])
    return Trained("input noise", Head(np.outer(second, model.coef_), second * model.intercept_))
