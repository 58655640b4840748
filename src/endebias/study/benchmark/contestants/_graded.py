"""Two models to be graded from a few checks. The true labels of their rows are not known."""

from functools import lru_cache

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize, scale

from endebias.study.benchmark.contestants._contract import Seen


@lru_cache(1)
def two_models(seen: Seen) -> tuple[np.ndarray, np.ndarray]:
    """Held-out classes of the training rows, from a model and from one on a tenth of the inputs."""
    X, folds = normalize(scale(seen.X)), KFold(2, shuffle=True, random_state=seen.seed)
    model = RidgeClassifier(class_weight="balanced")
    full, narrow = (cross_val_predict(model, x, seen.labels, cv=folds) for x in (X, X[:, ::10]))
    return full, narrow
