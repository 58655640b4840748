"""Our method, on the labels alone."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer, named


def fit(seen: Seen) -> Answer:
    return answer(seen, named(seen, seen.labels))
