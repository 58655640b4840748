"""`RobustClassifier`'s answer, through its public interface."""

import warnings
from typing import Any

import numpy as np

from endebias.review.verdicts import verdicts
from endebias.robust.classifier import RobustClassifier
from endebias.study.benchmark.contestants._contract import Answer, Seen


def answer(seen: Seen, labels: Any, estimator: str | None = "auto", **known: Any) -> Answer:
    model = RobustClassifier(seen.seed, estimator=estimator)
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as cautions:
        model.fit(seen.X, labels, **known)
    one_hot = np.eye(seen.classes)[model.classes_.astype(int)]
    rows, shares = verdicts(model), model.posterior_.mean(axis=0)
    return {
        "test": model.predict_proba(seen.test) @ one_hot,
        "counts": model.predict_proba(seen.test, shares="real").sum(axis=0) @ one_hot,
        "suspicion": rows.p_mislabelled.to_numpy(),
        "flagged": rows.verdict.isin(["mislabelled", "check"]).to_numpy(),
        "merged": (model.posterior_ @ one_hot).argmax(axis=1),
        "noise": shares @ np.column_stack([model.flip_rates_, model.flip_range_]),
        "warned": np.array(bool(cautions)),
    }
