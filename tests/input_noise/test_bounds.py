from itertools import product

import numpy as np
import pytest

from endebias.input_noise.linear import bounds
from endebias.input_noise.linear.surrogates import SURROGATES
from endebias.study.input_noise.settings import Bounds
from endebias.study.input_noise.synthetic.excess_risk import excess_risks


def test_rademacher_complexity_matches_a_search_over_signs_and_classifiers():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(8, 1))
    angles = np.linspace(0, 2 * np.pi, 720)
    outputs = 0.5 * (inputs * np.cos(angles) + np.sin(angles))
    exact = np.abs(np.array(list(product([-1, 1], repeat=8))) @ outputs / 8).max(axis=1).mean()
    assert bounds.rademacher_complexity(inputs, 0.5, rng, 20_000) == pytest.approx(exact, rel=0.02)


def test_the_bounds_follow_equations_13_and_20():
    # The hinge has a Lipschitz constant of 1 and a largest value of 2.
    sampling = 4 * 0.1 + 4 * np.sqrt(2 * np.log(100) / 100)
    assert bounds.precise_bound("hinge", 0.1, 100, 0.01) == pytest.approx(sampling)
    noisy = bounds.noisy_bound("hinge", 0.1, 100, 0.5, [1, 9])
    assert noisy == pytest.approx(sampling + 8 / 100 + 2 * 0.5 * 2)


def test_zeta_inverts_the_known_transforms():
    assert bounds.error_rate_bound("hinge", 0.2, 0.1) == pytest.approx(0.3)
    assert bounds.error_rate_bound("exponential", 1 - np.sqrt(1 - 0.6**2)) == pytest.approx(0.6)
    assert bounds.error_rate_bound("logistic", 0) == pytest.approx(0, abs=1e-6)
    assert bounds.error_rate_bound("logistic", 3) == 1


@pytest.mark.parametrize("loss", SURROGATES)
def test_a_surrogates_constants_match_its_curve(loss):
    surrogate, margins = SURROGATES[loss], np.linspace(-1, 1, 10_001)
    slopes = np.gradient(surrogate.value(margins), margins)
    assert np.abs(slopes).max() == pytest.approx(surrogate.lipschitz, rel=1e-3)
    risks = 0.8 * surrogate.value(5 * margins) + 0.2 * surrogate.value(-5 * margins)
    assert risks.min() == pytest.approx(surrogate.least_risk(np.array(0.8)), rel=1e-3)


@pytest.mark.parametrize("loss", SURROGATES)
def test_measured_risks_grow_with_noise_and_stay_below_the_bounds(loss):
    risks = excess_risks(loss, Bounds(levels=[0.01, 1], sizes=[500], repetitions=10), seed=0)
    assert (risks["measured"] > 0).all()
    assert (risks["measured"] < risks["bound"]).all()
    assert risks.query("risk == 'surrogate' and level > 0")["measured"].is_monotonic_increasing
