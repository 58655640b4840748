"""The contestants, and their scores on a draw. Each is tuned on the values that it was given."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from cleanlab.regression.learn import CleanLearning
from sklearn.linear_model import HuberRegressor, Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from endebias.core.notices import quietly
from endebias.crossfit.boosting import import_lightgbm
from endebias.metrics.scores import group_means
from endebias.robust.quantities.learners import MOST_ROUNDS, PATIENCE, QUICK, TREES
from endebias.robust.quantities.regressor import RobustRegressor
from endebias.robust.quantities.skewed import spread
from endebias.study.benchmark.quantities.tables import Draw

Answer = tuple[np.ndarray, np.ndarray | None]  # test predictions, and each row's suspicion
PENALTIES = (0.1, 10.0, 100.0, 1000.0, 10_000.0)


class Peers:
    """They see standardised inputs, and values in units of their robust spread."""

    def __init__(self, draw: Draw) -> None:
        scaler, self.seed = StandardScaler().fit(draw.X), draw.seed
        self.X, self.test = scaler.transform(draw.X), scaler.transform(draw.test_X)
        self.unit = spread(draw.y)
        self.y = draw.y / self.unit
        folds = GroupKFold(3, shuffle=True, random_state=draw.seed)
        self.folds = list(folds.split(self.X, groups=draw.people))

    def ridge(self) -> Answer:
        return self._answer(self._ridge()[1])

    def lightgbm(self) -> Answer:
        return self._answer(self._trees("l2")[1])

    def lightgbm_l1(self) -> Answer:
        return self._answer(self._trees("l1")[1])

    def lightgbm_huber(self) -> Answer:
        return self._answer(self._trees("huber")[1])

    def huber(self) -> Answer:
        """Its penalty is chosen by absolute error in one fold. It suspects large residuals."""
        (train, test), model, errors = self.folds[0], HuberRegressor(warm_start=True), {}
        for alpha in (1000.0, 100.0, 10.0, 0.1):
            model.set_params(alpha=alpha).fit(self.X[train], self.y[train])
            errors[alpha] = np.abs(model.predict(self.X[test]) - self.y[test]).mean()
        answer = self._answer(model.set_params(alpha=min(errors, key=errors.__getitem__)))[0]
        return answer, np.abs(model.predict(self.X) - self.y)

    def cleanlab(self) -> Answer:
        """`CleanLearning`, around the better of ridge and LightGBM."""
        model = min(self._ridge(), self._trees("l2"), key=lambda pair: pair[0])[1]
        cleaned = CleanLearning(model, seed=self.seed).fit(self.X, self.y)
        quality = cleaned.get_label_issues().label_quality.to_numpy()
        return self.unit * cleaned.predict(self.test), -quality

    def _answer(self, model: Any) -> Answer:
        return self.unit * model.fit(self.X, self.y).predict(self.test), None

    def _ridge(self) -> tuple[float, Any]:
        fits = [cross_val_predict(Ridge(a), self.X, self.y, cv=self.folds) for a in PENALTIES]
        errors = ((np.array(fits) - self.y) ** 2).mean(axis=1)
        return errors.min(), Ridge(PENALTIES[errors.argmin()])

    def _trees(self, objective: str) -> tuple[float, Any]:
        """With our own trees' settings, and as many as held-out rows prefer."""
        lightgbm = import_lightgbm()
        settings = TREES | QUICK | {"objective": objective, "verbose": -1}
        stopping = lightgbm.early_stopping(PATIENCE, verbose=False)
        examples = lightgbm.Dataset(self.X, self.y)
        found = lightgbm.cv(settings, examples, MOST_ROUNDS, self.folds, callbacks=[stopping])
        curve = next(iter(found.values()))
        return curve[-1], lightgbm.LGBMRegressor(n_estimators=len(curve), n_jobs=0, **settings)


def robust(draw: Draw) -> Answer:
    model = RobustRegressor(draw.seed, estimator="auto").fit(draw.X, draw.y, groups=draw.people)
    return model.predict(draw.test_X), model.p_mislabelled_


def compete(draw: Draw) -> Iterator[dict[str, object]]:
    peers, wrong = Peers(draw), draw.y != draw.truth
    rivals: list[Callable[[], Answer]] = [peers.ridge, peers.lightgbm]
    if wrong.any():
        rivals = [peers.ridge, peers.huber, peers.lightgbm_l1, peers.lightgbm_huber, peers.cleanlab]
    entries = {"robust": lambda: robust(draw)} | {r.__name__: r for r in rivals}
    for name, answer in entries.items():
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"), quietly():
            predictions, suspicion = answer()
        seconds, errors = time.process_time() - start, (predictions - draw.test_truth) ** 2
        line = {
            "contestant": name,
            "mse": errors.mean(),
            "worst_group": group_means(errors, draw.test_group).max(),
            "mean": predictions.mean(),
            "seconds": seconds,
        }
        if suspicion is not None and wrong.any():
            line["average_precision"] = average_precision_score(wrong, suspicion)
        if suspicion is not None and name == "robust":
            line["accused"] = (suspicion > 0.5).mean()
        yield draw.about | line
