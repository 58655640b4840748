"""Our method, as a user calls it: on the file's own columns, with the classes by name."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from endebias.review.audit import audit
from endebias.robust.classifier import RobustClassifier
from endebias.robust.quantities.regressor import RobustRegressor
from endebias.study.benchmark.contestants._contract import Answer, Seen

SCORES = {"accuracy": "accuracy", "balanced": "balanced_accuracy", "worst_group": "worst_group"}


def named(seen: Seen, labels: np.ndarray) -> np.ndarray:
    return seen.names[labels] if seen.classes else labels


def audited(seen: Seen, attribute: np.ndarray | None = None) -> Any:
    """One audit serves every budget of checks."""
    return _audited(seen, None if attribute is None else tuple(attribute))


@lru_cache(1)
def _audited(seen: Seen, attribute: tuple[int, ...] | None) -> Any:
    return audit(
        seen.raw,
        named(seen, seen.labels),
        sensitive_features=None if attribute is None else np.array(attribute),
        groups=seen.people,
        task="classification" if seen.classes else "regression",
        random_state=seen.seed,
    )


def verified(seen: Seen, rows: np.ndarray, truth: np.ndarray) -> np.ndarray:
    checked = np.full(len(seen.labels), None)
    checked[rows] = named(seen, truth)
    return checked


def answer(seen: Seen, y: Any, **known: Any) -> Answer:
    kind = RobustClassifier if seen.classes else RobustRegressor
    model: Any = kind(estimator="auto", random_state=seen.seed)
    model.fit(seen.raw, y, groups=seen.people, **known)
    if not seen.classes:
        return {"test": model.predict(seen.raw_test)}
    one_hot = np.eye(seen.classes)[pd.Index(seen.names).get_indexer(model.classes_)]
    found: Any = {"test": model.predict_proba(seen.raw_test) @ one_hot}
    if seen.is_table:
        found["chances"] = model.predict_proba(seen.raw_test, shares="real") @ one_hot
    if np.ndim(y) > 1:
        found["merged"] = (model.posterior_ @ one_hot).argmax(axis=1)
    for claim, labels in (("claimed", "as given"), ("true", "true")):
        if labels in model.held_out_.index:
            claims = model.held_out_.xs((labels, "robust"), level=(0, 1))
            found |= {f"{claim}_{key}": claims.loc[name] for key, name in SCORES.items()}
    return found | ({"noise": model.wrong_share_} if model.wrong_share_ else {})
