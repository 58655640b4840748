"""Our method, on the labels alone."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer


def fit(seen: Seen) -> Answer:
    return answer(seen, seen.labels)
