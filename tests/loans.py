"""A business table whose truth is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd


def draw_loans(seed):
    """The branch is a cue, wrong in 5% of rows; 10% of labels are flipped."""
    rng, rows = np.random.default_rng(seed), 600
    y = rng.integers(0, 2, rows)
    rare, flipped = rng.random(rows) < 0.05, rng.random(rows) < 0.1
    frame = pd.DataFrame(
        {
            "loan_id": [f"L{row:04}" for row in range(rows)],
            "income": rng.normal(30_000 + 20_000 * y, 5_000).round(2),
            "debt": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(9 - 3 * y).round(1)),
            "purpose": rng.choice(["car", "home", "study"], rows),
            "branch": np.array(["north", "south"])[y ^ rare],
            "repaid": np.array(["no", "yes"])[y ^ flipped],
        }
    )
    truth = np.array(["no", "yes"])[y]
    return SimpleNamespace(frame=frame, truth=truth, rare=rare, flipped=flipped)
