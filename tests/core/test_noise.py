import numpy as np
import pytest
from scipy import stats

from endebias.core.errors import EndebiasError
from endebias.core.noise import flip_chances, flip_labels

ROWS = 20_000
FEATURES = np.random.default_rng(9).normal(size=(ROWS, 3))


def noisy(kind, rate, classes):
    labels, rng = np.arange(ROWS) % classes, np.random.default_rng(0)
    return labels, flip_labels(
        labels, classes, flip_chances(kind, rate, labels, FEATURES, rng), rng
    )


@pytest.mark.parametrize("kind", ["symmetric", "by_class", "by_input"])
@pytest.mark.parametrize("classes", [2, 10])
def test_flips_have_the_rate_and_nest(kind, classes):
    labels, before = noisy(kind, 0.0, classes)
    assert (before == labels).all()
    for rate in (0.1, 0.2, 0.3):
        _, after = noisy(kind, rate, classes)
        assert stats.binomtest((after != labels).sum(), ROWS, rate).pvalue > 0.001
        assert (after == before)[before != labels].all()
        before = after


def test_a_flip_goes_to_any_other_class_alike():
    labels, observed = noisy("symmetric", 0.5, 5)
    assert stats.chisquare(np.bincount((observed - labels) % 5)[1:]).pvalue > 0.001


def test_class_noise_differs_by_class():
    labels, observed = noisy("by_class", 0.2, 2)
    rates = [(observed != labels)[labels == label].mean() for label in (0, 1)]
    assert rates == pytest.approx([0.1, 0.3], abs=0.015)


@pytest.mark.parametrize("rate", [-0.1, 1.0, float("nan")])
def test_impossible_rates_are_refused(rate):
    with pytest.raises(EndebiasError, match="at least 0 and below 1"):
        noisy("symmetric", rate, 2)
