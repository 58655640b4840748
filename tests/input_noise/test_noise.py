import numpy as np
import pytest

from endebias.core.errors import EndebiasError
from endebias.input_noise.expectation import from_pairs, from_repeats
from endebias.input_noise.noise import Additive, Berkson, BerksonMultiplicative, Multiplicative

COVARIANCE = [[0.5, 0.2], [0.2, 0.3]]
MODELS = [
    Additive(mean=[-1, 0.5], variance=COVARIANCE),
    Additive(variance=[0.4, 0]),
    Berkson(mean=-1, variance=0.3),
    Multiplicative(variance=0.2),
    BerksonMultiplicative(variance=0.2),
]


def simulate(model):
    rng = np.random.default_rng(0)
    inputs = rng.multivariate_normal([1, -2], [[1, 0.6], [0.6, 2]], (1, 100_000))
    return inputs, *model.pair(inputs, rng)


@pytest.mark.parametrize("model", MODELS)
def test_the_level_is_the_mean_squared_distance(model):
    inputs, precise, noisy = simulate(model)
    assert model.level(inputs) == pytest.approx(((precise - noisy) ** 2).sum(-1).mean(), rel=0.02)


@pytest.mark.parametrize("model", MODELS)
def test_calibration_is_the_regression_of_precise_on_noisy(model):
    _, precise, noisy = simulate(model)
    design = np.column_stack([noisy[0], np.ones(noisy.shape[1])])
    fitted = design @ np.linalg.lstsq(design, precise[0])[0]
    for calibration in (model.calibrate(noisy), from_pairs(noisy, noisy, precise)):
        assert np.abs(calibration.expected[0] - fitted).mean() < 0.01
        assert np.allclose(calibration.residual, np.cov((precise[0] - fitted).T), atol=0.03)


def test_a_classical_error_is_recovered_from_its_calibration():
    _, _, noisy = simulate(MODELS[0])
    readings, covariance = MODELS[0].calibrate(noisy).as_classical()
    assert np.allclose(readings, noisy - [-1, 0.5])
    assert np.allclose(covariance, COVARIANCE)


def test_three_readings_have_a_third_of_the_error():
    rng = np.random.default_rng(0)
    readings = rng.normal(size=(1, 50_000, 1, 2)) + rng.multivariate_normal(
        [0, 0], COVARIANCE, (1, 50_000, 3)
    )
    _, covariance = from_repeats(readings).as_classical()
    assert np.allclose(3 * covariance, COVARIANCE, atol=0.01)


@pytest.mark.parametrize(
    ("variance", "message"),
    [
        (-1, "negative"),
        ([[1, 2], [2, 1]], "semi-definite"),
        ([[1, 0.5], [0, 1]], "symmetric"),
        ([1, 1, 1], "match the columns"),
        (np.nan, "finite"),
        ("0.1", "finite numbers"),
    ],
)
def test_impossible_variances_are_refused(variance, message):
    with pytest.raises(EndebiasError, match=message):
        Additive(variance=variance).level(np.ones((3, 2)))
