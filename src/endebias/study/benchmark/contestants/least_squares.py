"""The plain model of a quantity: ridge or LightGBM, whichever does better on held-out rows."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._regressors import Regression


def fit(seen: Seen) -> Answer:
    regression = Regression(seen)
    return regression.answer(regression.plain())
