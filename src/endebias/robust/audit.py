"""A verdict on each row: typical, rare or mislabelled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.robust.classifier import RobustClassifier


@dataclass(frozen=True)
class Audit:
    """`rows` has row, label, verdict, suggested_label, p_mislabelled and rarity."""

    rows: pd.DataFrame
    flip_rates: pd.Series
    cue_found: bool


def audit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    sensitive_features: ArrayLike | None = None,
    random_state: int | None = 0,
) -> Audit:
    """Tell rows whose label is wrong from rows that are merely unusual for their class."""
    model = RobustClassifier(random_state=random_state).fit(X, y, sensitive_features)
    labels = np.searchsorted(model.classes_, np.ravel(y))
    row = np.arange(len(labels))
    p_mislabelled = 1 - model.posterior_[row, labels]
    wrong = p_mislabelled > 0.5
    rows = {
        "row": row,
        "label": model.classes_[labels],
        "verdict": np.select([wrong, model.rarity_ > 0.5], ["mislabelled", "rare"], "typical"),
        "suggested_label": model.classes_[np.where(wrong, model.posterior_.argmax(axis=1), labels)],
        "p_mislabelled": p_mislabelled,
        "rarity": model.rarity_,
    }
    flip_rates = pd.Series(model.flip_rates_, index=model.classes_, name="flip_rate")
    return Audit(pd.DataFrame(rows), flip_rates, model.cue_found_)
