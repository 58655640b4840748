"""The paper's four metrics."""

import numpy as np

METRICS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1-score"}


def percent_scores(predicted: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Each metric over the last axis of boolean arrays; 0 where it would divide by zero."""
    hits = (predicted & labels).sum(axis=-1)
    called, present = predicted.sum(axis=-1), labels.sum(axis=-1)
    return {
        "accuracy": 100 * (predicted == labels).mean(axis=-1),
        "precision": 100 * hits / np.maximum(called, 1),
        "recall": 100 * hits / np.maximum(present, 1),
        "f1": 200 * hits / np.maximum(called + present, 1),
    }
