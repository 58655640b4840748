"""Each part of the method against an independent answer."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from endebias.robust.balance import Cells, equalise, undo_overshoot
from endebias.robust.cue.values import Cue
from endebias.robust.flips.model import fit_flips
from endebias.robust.flips.neighbours import neighbour_average
from endebias.robust.flips.risk import flip_risk
from endebias.robust.flips.votes import Votes
from endebias.robust.hedge import BUDGET, hedge
from endebias.robust.learners.base import Design, Lesson
from endebias.robust.learners.linear import Linear
from endebias.robust.learners.softmax import fit_softmax, soft_label_loss
from endebias.robust.learners.trees import Trees
from endebias.robust.rows import Rows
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


def design_of(Z):
    return Design(Z, Z, np.arange(len(Z)) % 5, 0)


def votes_of(labels, groups=None, risk=None):
    same = np.ones(len(labels), int)
    return Votes.of(Rows(None, labels[:, None], -same, 0 * same, 1.0 * same, 2), groups, risk)


@pytest.mark.parametrize("learner", [Linear(), Trees()])
def test_held_out_scores_have_not_seen_their_labels(learner, rng):
    Z, y = rng.standard_normal((400, 300)).astype("f4"), rng.integers(2, size=400)
    fit = learner.cross_fit(design_of(Z), Lesson(np.eye(2)[y].T, np.zeros((2, 400))))
    assert (fit.held_out.argmax(axis=0) == y).mean() < 0.58


@pytest.mark.parametrize("learner", [Linear(), Trees()])
def test_what_an_offset_supplies_is_not_learnt(learner, rng):
    Z = rng.standard_normal((4000, 2)).astype("f4")
    y, offset = (rng.random(4000) < expit(Z @ [2, 2])).astype(int), np.outer([0, 2], Z[:, 0])
    scores = learner.cross_fit(design_of(Z), Lesson(np.eye(2)[y].T, offset)).held_out
    slopes = np.linalg.lstsq(Z, scores[1] - scores[0])[0]
    assert abs(slopes[0]) < 0.2 and slopes[1] > 1


def test_each_group_gets_its_own_flip_rate(rng):
    score, group = 6 * rng.standard_normal(20_000), rng.integers(2, size=20_000)
    truth = (rng.random(20_000) < expit(score)).astype(int)
    votes = votes_of(flip_labels(truth, 2, 0.1 + 0.2 * group, rng), np.eye(2)[group])
    rates = expit(fit_flips([np.array([0 * score, score])], votes).rates.odds(votes))
    np.testing.assert_allclose(rates, np.tile(0.1 + 0.2 * group, (2, 1)), atol=0.025)


def shifted_group(rng):
    """Classes 2 deviations apart. A fifth of the rows have their scores 1.5 too high."""
    y, group = rng.integers(2, size=20_000), rng.random(20_000) < 0.2
    score = rng.normal(2 * y - 1 + 1.5 * group)

    def recalls(scores):
        return [
            (scores.argmax(axis=0) == y)[(y == k) & (group == g)].mean()
            for k in (0, 1)
            for g in (0, 1)
        ]

    return np.array([-score, score]), group[:, None].astype("f4"), np.eye(2)[y].T, recalls


def test_equal_recalls_reach_the_bayes_rule_of_each_group(rng):
    scores, X, mass, recalls = shifted_group(rng)
    cells = Cells.of(mass, Cue(np.hstack([1 - X, X])))
    _, gained = equalise(scores, design_of(X), cells, cells, 1)
    assert recalls(scores + gained) == pytest.approx([norm.cdf(1)] * 4, abs=0.03)


def test_the_hedge_lifts_the_weak_cell_within_its_budget(rng):
    scores, X, mass, recalls = shifted_group(rng)
    weights, biases = hedge(scores, X, mass)
    before, after = (np.array(recalls(s)) for s in (scores, scores + (X @ weights.T + biases).T))
    assert after.min() > before.min() + 0.2
    assert (before - after) @ [0.4, 0.1, 0.4, 0.1] < BUDGET


@pytest.mark.parametrize("slope", [0, 1], ids=["even", "by input"])
def test_noise_model_recovers_bayes_rule(rng, slope):
    score, risk = 4 * rng.standard_normal(20_000), np.exp(slope * rng.standard_normal(20_000))
    p = np.array([expit(-score), expit(score)])
    truth = (rng.random(20_000) < p[1]).astype(int)
    odds = np.array([[0.1 / 0.9], [0.3 / 0.7]]) * risk
    chance = odds / (1 + odds)
    observed = flip_labels(truth, 2, chance[truth, np.arange(20_000)], rng)

    votes = votes_of(observed, risk=np.log(risk))
    flips = fit_flips([np.array([0 * score, score])], votes)
    joint = p * np.where(np.arange(2)[:, None] == observed, 1 - chance, chance)
    np.testing.assert_allclose(flips.usual, [0.1, 0.3], atol=0.015)
    assert np.abs(flips.posterior(votes) - joint / joint.sum(axis=0)).mean() < 0.01


def test_risk_follows_the_direction_of_the_flips_and_only_then(rng):
    Z, truth = rng.standard_normal((3000, 5)).astype("f4") / 5**0.5, rng.integers(2, size=3000)
    design = design_of(Z)
    uneven = flip_risk(design, flip_labels(truth, 2, expit(2 * Z[:, 0] - 1.5), rng), truth)
    assert np.polyfit(Z[:, 0], uneven, 1)[0] == pytest.approx(2, abs=0.3)
    assert flip_risk(design, flip_labels(truth, 2, 0.2, rng), truth) is None


def test_shares_of_a_blurred_cue_are_unbiased(rng):
    value = rng.random(20_000) < 0.1
    position = 3 * value + rng.standard_normal(20_000)
    likelihood = expit(3 * (position - 1.5))
    shares = Cue(np.column_stack([1 - likelihood, likelihood])).shares(np.ones((1, 20_000)))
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


@pytest.mark.parametrize(("lean", "left"), [(-0.4, 0), (0.4, 0.4)])
def test_opposing_the_cue_is_undone_and_leaning_on_it_is_not(lean, left):
    rng, signs = np.random.default_rng(0), np.array([[-1], [1]])
    y = rng.choice([-1, 1], 4000)
    core, cue = rng.normal(y), np.where(rng.random(4000) < 0.2, -y, y)
    design = Design(None, np.column_stack([core, cue]), np.arange(4000) % 5, 0)
    lesson, scores = Lesson(1.0 * (signs == y), 1.0 * signs * cue), signs * (core + lean * cue)
    weights, added = undo_overshoot(scores, design, lesson)
    assert lean + weights[1, 1] == pytest.approx(left, abs=0.04)
    assert scores + added == pytest.approx(signs * (core + left * cue), abs=0.04)
