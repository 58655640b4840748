"""Test rows whose true classes are known, with a model and a poorer rival."""

from types import SimpleNamespace

import numpy as np

from endebias import evaluate


def spoilt(truth, classes, chance, rng):
    others = (truth + rng.integers(1, classes, len(truth))) % classes
    return np.where(rng.random(len(truth)) < chance, others, truth)


def case(rows=1500, classes=2, wrong=0.2, rival=0.3, seed=0):
    rng = np.random.default_rng(seed)
    truth, group = rng.integers(classes, size=rows), (rng.random(rows) < 0.2).astype(int)
    y, model, rival = (spoilt(truth, classes, p, rng) for p in (wrong, 0.1 + 0.15 * group, rival))
    return SimpleNamespace(truth=truth, group=group, y=y, model=model, rival=rival)


def reviewed(c, budget=200, **options):
    """A sample with every row checked."""
    sample = evaluate(c.y, c.model, c.group, **options).to_check(budget)
    return sample.assign(checked=c.truth[sample.row])
