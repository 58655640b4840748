"""fairlearn's thresholds for equal odds, placed on held-out scores. It needs two classes."""

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.linear_model import LogisticRegression

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import unweighted


def fit(seen: Seen, training_attribute: np.ndarray, test_attribute: np.ndarray) -> Answer:
    if seen.classes > 2:
        return {}
    y, plain = seen.labels, unweighted(seen, seen.labels)
    held_out = plain.held_out()
    # It refuses a group that lacks a class, so such a group joins the largest.
    sizes = np.bincount(training_attribute, minlength=test_attribute.max() + 1)
    both = np.bincount(training_attribute, y, len(sizes)) % sizes.clip(1) > 0
    merged = np.where(both, np.arange(len(sizes)), sizes.argmax())
    optimiser = ThresholdOptimizer(
        estimator=LogisticRegression().fit(held_out, y),
        constraints="equalized_odds",
        objective="balanced_accuracy_score",
        predict_method="predict_proba",
        prefit=True,
    ).fit(held_out, y, sensitive_features=merged[training_attribute])
    classes = optimiser.predict(
        plain.predicted(), sensitive_features=merged[test_attribute], random_state=seen.seed
    )
    return {"test": np.eye(2)[classes]}
