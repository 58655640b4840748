"""Huber regression. Its penalty is chosen by absolute error, and it suspects large residuals."""

import numpy as np
from sklearn.linear_model import HuberRegressor

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._regressors import Regression


def fit(seen: Seen) -> Answer:
    regression, model, errors = Regression(seen), HuberRegressor(warm_start=True), {}
    X, y, (train, test) = regression.X, regression.y, regression.folds[0]
    for alpha in (1000.0, 100.0, 10.0, 0.1):
        model.set_params(alpha=alpha).fit(X[train], y[train])
        errors[alpha] = np.abs(model.predict(X[test]) - y[test]).mean()
    answer = regression.answer(model.set_params(alpha=min(errors, key=errors.__getitem__)))
    return answer | {"suspicion": np.abs(model.predict(X) - y)}
