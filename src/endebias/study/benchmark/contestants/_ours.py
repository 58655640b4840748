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
        model.fit(seen.X, labels, **known, groups=seen.people)
    one_hot = np.eye(seen.classes)[model.classes_.astype(int)]
    rows, claims = (
        verdicts(model.outcome_),
        model.held_out_.xs(("as given", "robust"), level=(0, 1)),
    )
    return {
        "test": model.predict_proba(seen.test) @ one_hot,
        "counts": model.predict_proba(seen.test, shares="real").sum(axis=0) @ one_hot,
        "suspicion": rows.p_mislabelled.to_numpy(),
        "flagged": rows.verdict.isin(["mislabelled", "check"]).to_numpy(),
        "merged": (model.posterior_ @ one_hot).argmax(axis=1),
        "noise": model.outcome_.wrong_share,
        "warned": np.array(bool(cautions)),
        "claimed_accuracy": claims.loc["accuracy"].to_numpy(),
        "claimed_balanced": claims.loc["balanced_accuracy"].to_numpy(),
        "claimed_worst_group": claims.loc["worst_group"].to_numpy(),
    }
