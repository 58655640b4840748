"""cleanlab's `CleanLearning` for a quantity, around the plain model."""

from cleanlab.regression.learn import CleanLearning

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._regressors import Regression


def fit(seen: Seen) -> Answer:
    regression = Regression(seen)
    cleaned = CleanLearning(regression.plain(), seed=seen.seed % 2**31)
    answer = regression.answer(cleaned)
    return answer | {"suspicion": -cleaned.get_label_issues().label_quality.to_numpy()}
