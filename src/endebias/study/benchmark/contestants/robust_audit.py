"""Our audit's ranking of the wrong labels."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import audited


def fit(seen: Seen) -> Answer:
    return {"suspicion": audited(seen).rows.p_mislabelled.to_numpy()}
