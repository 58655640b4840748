import numpy as np
import pytest
from scipy import special, stats

from endebias.core.errors import EndebiasError
from endebias.end import scf


@pytest.mark.parametrize("shape", [0.3, 2.0, 40.0])
def test_gamma_is_scipys_moment_fit(shape):
    values = np.random.default_rng(0).gamma(shape, 0.1, 2000)
    expected, _, scale = stats.gamma.fit(values, floc=0, method="MM")
    gamma = scf.Gamma.fit(values)
    assert (gamma.shape, gamma.scale) == pytest.approx((expected, scale), rel=5e-3)


def test_sets_are_the_rows_whose_survival_is_below_tau():
    values = np.random.default_rng(1).gamma(2, 0.1, 5000)
    gamma, taus = scf.Gamma.fit(values), [0.01, 0.1]
    survival = stats.gamma.sf(values, gamma.shape, scale=gamma.scale)
    sets = scf.select(values, taus)
    np.testing.assert_array_equal(sets, survival < np.array(taus)[:, None])
    assert sets.mean(axis=1) == pytest.approx(taus, abs=0.01)


def test_uncertainty_is_the_entropy_of_the_mean_logits():
    snapshots = np.random.default_rng(2).normal(size=(4, 30, 3))
    expected = stats.entropy(special.softmax(snapshots.mean(0), axis=1), axis=1)
    np.testing.assert_allclose(scf.uncertainty(snapshots), expected)


def test_a_regressions_uncertainty_is_the_variance_over_snapshots():
    assert scf.uncertainty(np.array([[[1.0], [5.0]], [[3.0], [5.0]]])).tolist() == [1, 0]


def test_one_empty_set_is_allowed_but_not_all():
    bounded = np.linspace(0.3, 0.69, 500)
    assert scf.select(bounded, [0.001, 0.3]).any(axis=1).tolist() == [False, True]
    with pytest.raises(EndebiasError, match=r"empty for every τ.*needs τ above 0\.05"):
        scf.select(bounded, [0.001, 0.01])


def test_constant_snapshots_are_named():
    with pytest.raises(EndebiasError, match="snapshots are constant"):
        scf.select(scf.uncertainty(np.ones((3, 10, 1))), [0.1])
