"""The peers' learners of a quantity, each tuned in three folds on the values that it was given."""

from typing import Any

import lightgbm
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import TREES

PENALTIES = (0.1, 10.0, 100.0, 1000.0, 10_000.0)


class Regression:
    """The values are in units of their robust spread, which Huber's loss needs."""

    def __init__(self, seen: Seen) -> None:
        distances = np.abs(seen.labels - np.median(seen.labels))
        self.unit = 1.48 * np.median(distances[distances > 0])
        self.X, self.y, self.test = (
            np.asarray(seen.X),
            seen.labels / self.unit,
            np.asarray(seen.test),
        )
        self.folds = list(KFold(3, shuffle=True, random_state=seen.seed).split(self.X))

    def ridge(self) -> tuple[float, Any]:
        """The least held-out loss, and an unfitted model with the ridge that gives it."""
        fits = [cross_val_predict(Ridge(a), self.X, self.y, cv=self.folds) for a in PENALTIES]
        errors = ((np.array(fits) - self.y) ** 2).mean(axis=1)
        return errors.min(), Ridge(PENALTIES[errors.argmin()])

    def trees(self, objective: str) -> tuple[float, Any]:
        """Likewise, with the number of trees."""
        settings: dict[str, Any] = TREES | {"objective": objective}
        rows = lightgbm.Dataset(self.X, self.y)
        stopping = lightgbm.early_stopping(15, verbose=False)
        found: Any = lightgbm.cv(settings, rows, 1000, self.folds, callbacks=[stopping])
        curve = next(iter(found.values()))
        return curve[-1], lightgbm.LGBMRegressor(n_estimators=len(curve), n_jobs=0, **settings)

    def plain(self) -> Any:
        return min(self.ridge(), self.trees("l2"), key=lambda pair: pair[0])[1]

    def answer(self, model: Any) -> Answer:
        return {"test": self.unit * model.fit(self.X, self.y).predict(self.test)}
