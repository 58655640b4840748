import numpy as np
import pytest
from scipy import stats

from endebias.core.errors import EndebiasError
from endebias.study.corruptions import Clean, corrupt

ROWS = 20_000
FEATURES = np.random.default_rng(9).normal(size=(ROWS, 3))


ATTRIBUTE = (np.arange(ROWS) % 7 < 3).astype(int)


def noisy(kind, rate, classes, observed=None):
    clean = Clean(np.arange(ROWS) % classes, ATTRIBUTE, FEATURES, observed)
    return clean.target, corrupt(kind, clean, rate, np.random.default_rng(0))


@pytest.mark.parametrize("kind", [None, "symmetric", "by_class", "by_input", "pairs"])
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


def test_group_noise_falls_on_the_smaller_group():
    labels, observed = noisy("by_group", 0.2, 2)
    rates = [(observed != labels)[value == ATTRIBUTE].mean() for value in (0, 1)]
    assert rates == pytest.approx([0.1, 0.3], abs=0.015)


def test_pairs_confuse_only_neighbours():
    confused = {*zip(*noisy("pairs", 0.3, 5), strict=True)} - {(c, c) for c in range(5)}
    assert confused == {(0, 1), (1, 0), (2, 3), (3, 2)}


@pytest.mark.parametrize("kind", [None, "as_observed"])
def test_observed_labels_are_left_as_they_are(kind):
    assert (noisy(kind, 0.3, 2, observed=ATTRIBUTE)[1] == ATTRIBUTE).all()


def test_noise_on_a_quantity_hits_its_share_with_the_targets_spread():
    clean = Clean(3 * FEATURES[:, 0], ATTRIBUTE, FEATURES)
    errors = corrupt(None, clean, 0.2, np.random.default_rng(0)) - clean.target
    assert (errors != 0).mean() == pytest.approx(0.2, abs=0.01)
    assert stats.kstest(errors[errors != 0], stats.norm(0, 3).cdf).pvalue > 0.001


def test_a_corruption_must_suit_the_target():
    with pytest.raises(EndebiasError, match="does not suit"):
        noisy("quantity", 0.2, 2)
