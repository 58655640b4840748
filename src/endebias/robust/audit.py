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


def proof_needed(rarity: np.ndarray | float) -> np.ndarray | float:
    """The chance of a wrong label above which a row is accused, given its rarity if it is right.

    Plenty of rows can stand in for a typical one, and none for a rare one, so the odds needed
    rise from 1:3 to 3:1.
    """
    return 0.25 + 0.5 * rarity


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
    wrong = p_mislabelled > proof_needed(model.rarity_[row, labels] if model.cue_found_ else 0.5)
    rivals = np.where(np.eye(len(model.classes_))[labels], -1, model.posterior_)
    suggested = np.where(wrong, rivals.argmax(axis=1), labels)
    rarity = model.rarity_[row, suggested]
    rows = {
        "row": row,
        "label": model.classes_[labels],
        "verdict": np.select([wrong, rarity > 0.5], ["mislabelled", "rare"], "typical"),
        "suggested_label": model.classes_[suggested],
        "p_mislabelled": p_mislabelled,
        "rarity": rarity,
    }
    flip_rates = pd.Series(model.flip_rates_, index=model.classes_, name="flip_rate")
    return Audit(pd.DataFrame(rows), flip_rates, model.cue_found_)
