"""Our method, at each level of privilege."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from endebias.review.verdicts import verdicts
from endebias.robust.classifier import RobustClassifier
from endebias.study.real.cases import Seen


def _answer(seen: Seen, estimator: str | None, **known: Any) -> dict[str, np.ndarray]:
    model = RobustClassifier(seen.seed, estimator=estimator).fit(seen.X, seen.labels, **known)
    rows, shares = verdicts(model), model.posterior_.mean(axis=0)
    return {
        "test": model.predict_proba(seen.test),
        "noise": shares @ np.column_stack([model.flip_rates_, model.flip_range_]),
        "suspicion": rows.p_mislabelled.to_numpy(),
        "accused": (rows.verdict == "mislabelled").to_numpy(),
        "flagged": rows.verdict.isin(["mislabelled", "check"]).to_numpy(),
    }


def _given(seen: Seen, attribute: np.ndarray) -> dict[str, np.ndarray]:
    return _answer(seen, "auto", sensitive_features=attribute)


def _checked(seen: Seen, attribute: np.ndarray, checked: np.ndarray) -> dict[str, np.ndarray]:
    verified = np.where(checked < 0, np.nan, checked)
    return _answer(seen, "auto", sensitive_features=attribute, verified=verified)


def contestants(seen: Seen, has_attribute: bool) -> dict[str, Callable[..., dict[str, Any]]]:
    """On an embedding, "auto" is linear, so the plain constructor is not run again."""
    found: dict[str, Callable[..., dict[str, Any]]] = {"robust": lambda: _answer(seen, "auto")}
    if not seen.embedded:
        found["robust linear"] = lambda: _answer(seen, None)
    if has_attribute:
        found["robust attribute"] = partial(_given, seen)
    return found | {"robust checked": partial(_checked, seen)}
