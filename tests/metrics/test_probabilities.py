import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from endebias.metrics.probabilities import auc, calibration_error


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_is_scikit_learns_with_ties(classes):
    rng = np.random.default_rng(0)
    labels, counts = rng.integers(classes, size=200), rng.integers(1, 4, (200, classes))
    p = counts / counts.sum(axis=1, keepdims=True)
    expected = roc_auc_score(np.eye(classes)[labels], p)
    assert auc(p, labels) == pytest.approx(expected)


def test_calibration_errors_of_opposite_sign_do_not_cancel():
    p = np.repeat([[0.95, 0.05], [0.55, 0.45]], 100, axis=0)
    labels = np.repeat([0, 1, 0, 1], [85, 15, 65, 35])
    assert calibration_error(p, labels) == pytest.approx(0.1)
