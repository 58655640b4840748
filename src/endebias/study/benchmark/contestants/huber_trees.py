"""LightGBM with Huber's loss."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._regressors import Regression


def fit(seen: Seen) -> Answer:
    regression = Regression(seen)
    return regression.answer(regression.trees("huber")[1])
