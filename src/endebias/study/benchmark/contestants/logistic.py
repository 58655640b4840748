"""Logistic regression with equal mass on every class, even where boosting would do better."""

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import Plain, balancing


def fit(seen: Seen) -> Answer:
    plain = Plain.tuned(seen, seen.labels, balancing(seen.labels), linear=True)
    return {"test": plain.predicted()}
