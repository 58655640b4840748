"""The solver, the noise model and the neighbours, each against an independent answer."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from endebias.robust.crossfit import Folds
from endebias.robust.inference import cue_shares
from endebias.robust.neighbours import neighbour_average
from endebias.robust.noise import Labels, infer_noise
from endebias.robust.risk import flip_risk
from endebias.robust.softmax import fit_softmax, soft_label_loss
from endebias.robust.space import principal_space
from endebias.study.corruptions import flip_labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_solver_agrees_with_scikit_learn(rng):
    y = rng.integers(3, size=600)
    Z = rng.standard_normal((600, 3)) + np.eye(3)[y]
    mass, ridge = np.eye(3)[y].T / 600, 0.05
    theta = fit_softmax(Z, soft_label_loss(mass), np.zeros((3, 600)), ridge, np.zeros((3, 4)))
    expected = LogisticRegression(C=1 / (600 * ridge)).fit(Z, y)
    np.testing.assert_allclose(theta[:, :3], expected.coef_, atol=0.01)


def test_held_out_scores_have_not_seen_their_labels(rng):
    Z, y = rng.standard_normal((200, 300)).astype("f4"), rng.integers(2, size=200)
    folds = Folds.stratified(Z, y, rng)
    loss = soft_label_loss(np.eye(2)[y].T * folds.weights)
    theta, held_out = folds.fit(loss, np.zeros((2, 200)), 1e-3)
    assert ((Z @ theta[-1, :, :-1].T).argmax(axis=1) == y).mean() > 0.99
    assert (held_out.argmax(axis=0) == y).mean() < 0.6


@pytest.mark.parametrize("slope", [0, 1], ids=["even", "by input"])
def test_noise_model_recovers_bayes_rule(rng, slope):
    score, risk = 4 * rng.standard_normal(20_000), np.exp(slope * rng.standard_normal(20_000))
    p = np.array([expit(-score), expit(score)])
    truth = (rng.random(20_000) < p[1]).astype(int)
    odds = np.array([[0.1 / 0.9], [0.3 / 0.7]]) * risk
    chance = odds / (1 + odds)
    observed = flip_labels(truth, 2, chance[truth, np.arange(20_000)], rng)

    noise = infer_noise([np.array([0 * score, score])], Labels(observed, risk))
    joint = p * np.where(np.arange(2)[:, None] == observed, 1 - chance, chance)
    np.testing.assert_allclose(noise.transition, [[0.9, 0.1], [0.3, 0.7]], atol=0.015)
    assert np.abs(noise.posterior - joint / joint.sum(axis=0)).mean() < 0.01


def test_risk_follows_the_direction_of_the_flips_and_only_then(rng):
    Z, truth = rng.standard_normal((3000, 5)).astype("f4") / 5**0.5, rng.integers(2, size=3000)
    folds = Folds.stratified(Z, truth, rng)
    uneven = flip_risk(folds, flip_labels(truth, 2, expit(2 * Z[:, 0] - 1.5), rng), truth)
    assert np.polyfit(Z[:, 0], np.log(uneven), 1)[0] == pytest.approx(2, abs=0.3)
    assert (flip_risk(folds, flip_labels(truth, 2, 0.2, rng), truth) == 1).all()


def test_shares_of_a_blurred_cue_are_unbiased(rng):
    value = rng.random(20_000) < 0.1
    position = 3 * value + rng.standard_normal(20_000)
    likelihood = expit(3 * (position - 1.5))
    shares = cue_shares(np.ones((1, 20_000)), np.column_stack([1 - likelihood, likelihood]))
    assert shares[0, 1] == pytest.approx(0.1, abs=0.01)


def test_neighbours_share_a_cluster_and_exclude_the_row(rng):
    cluster = np.arange(300) % 3
    average = neighbour_average(rng.standard_normal((300, 3)) + 20 * np.eye(3)[cluster], rng)
    np.testing.assert_allclose(average @ cluster, cluster, atol=1e-5)
    assert not average.diagonal().any()


def test_restored_weights_give_the_same_scores(rng):
    X, theta = rng.standard_normal((200, 6)) * np.arange(1, 7) + 3, rng.standard_normal((2, 7))
    space = principal_space(X, rng)
    weights, intercepts = space.restore(theta)
    expected = space.project(X) @ theta[:, :-1].T + theta[:, -1]
    np.testing.assert_allclose(X @ weights.T + intercepts, expected, atol=1e-5)
