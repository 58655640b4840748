"""The plain model with equal mass on every class."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(seen: Seen) -> Answer:
    return {"test": balanced(seen, seen.labels)}
