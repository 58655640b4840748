from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture(scope="session")
def cued():
    """Makes rows whose first column is the true signal, and whose second is an easier cue."""

    def make(rows, seed=0, rare=0.05, flipped=0.0):
        rng = np.random.default_rng(seed)
        y = rng.integers(0, 2, rows)
        minority, flips = rng.random(rows) < rare, rng.random(rows) < flipped
        signs = 2 * np.column_stack([y, y ^ minority]) - 1
        X = np.column_stack([rng.normal(signs, [0.8, 0.2]), rng.normal(size=(rows, 3))])
        return SimpleNamespace(X=X, y=y ^ flips, minority=minority, flips=flips)

    return make
