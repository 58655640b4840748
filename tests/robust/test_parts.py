"""Each part of the method against an independent answer."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from endebias.crossfit.design import Design
from endebias.crossfit.features import Features
from endebias.crossfit.fit import Fit, cross_fit
from endebias.crossfit.folds import Folds, plan_folds
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.softmax import fit_softmax, soft_label_loss
from endebias.crossfit.space import principal_space
from endebias.review.picks import NOISE, _greedy
from endebias.robust.checks.checked import Checked
from endebias.robust.checks.label_model import Sources, true_classes
from endebias.robust.cue.neighbours import neighbour_average
from endebias.robust.cue.values import Cue
from endebias.robust.flips.even import without_even_flips
from endebias.robust.flips.evidence import Evidence
from endebias.robust.flips.votes import Votes
from endebias.robust.inference import Inference
from endebias.robust.method import balanced
from endebias.robust.rows import Rows
from endebias.robust.thresholds import equalise, hedge
from endebias.study.corruptions import flip_labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rows_of(labels, X=None, attribute=0):
    X = np.ones((len(labels), 1)) if X is None else X
    space, row = principal_space(X, np.random.default_rng(0)), np.arange(len(labels))
    design = Design(Features(X), space, space.project(X), Folds(row, row % 5))
    return Rows(design, labels[:, None], attribute + 0 * row, np.ones(len(row)), 2)


def evidence_of(score, labels, **known):
    return Evidence([np.array([0 * score, score])], Votes.of(rows_of(labels, **known)))


def plain_fit(learner, rows):
    return cross_fit(learner, rows.design, balanced(rows, rows.shares[None]))


def test_solver_agrees_with_scikit_learn(rng):
    y = rng.integers(3, size=600)
    Z = rng.standard_normal((600, 3)) + np.eye(3)[y]
    mass, ridge = np.eye(3)[y].T / 600, 0.05
    theta = fit_softmax(Z, soft_label_loss(mass), np.zeros((3, 600)), ridge, np.zeros((3, 4)))
    expected = LogisticRegression(C=1 / (600 * ridge)).fit(Z, y)
    np.testing.assert_allclose(theta[:, :3], expected.coef_, atol=0.01)


def test_restored_weights_give_the_same_scores(rng):
    X, theta = rng.standard_normal((200, 6)) * np.arange(1, 7) + 3, rng.standard_normal((2, 7))
    space = principal_space(X, rng)
    weights, intercepts = space.restore(theta)
    expected = space.project(X) @ theta[:, :-1].T + theta[:, -1]
    np.testing.assert_allclose(X @ weights.T + intercepts, expected, atol=1e-5)


@pytest.mark.parametrize("learner", [Linear(), Trees()], ids=["linear", "trees"])
def test_held_out_scores_have_not_seen_their_labels(learner, rng):
    X, y = rng.standard_normal((400, 300)).astype("f4"), rng.integers(2, size=400)
    assert (plain_fit(learner, rows_of(y, X)).held_out.argmax(axis=0) == y).mean() < 0.58


def test_the_plain_model_is_group_balanced_logistic_regression(rng):
    y = rng.integers(2, size=5000)
    group = y ^ (rng.random(5000) < 0.1)
    X, cell = rng.normal(np.column_stack([y, 3 * group])), 2 * y + group
    scores = plain_fit(Linear(), rows_of(y, X, group)).model()(Features(X))
    expected = LogisticRegression().fit(X, y, 1250 / np.bincount(cell)[cell])
    assert (scores.argmax(axis=0) == expected.predict(X)).mean() > 0.98


def test_a_folds_posterior_is_blind_to_its_checks(rng):
    truth, checked = rng.integers(2, size=500), np.arange(150)
    rows = rows_of(flip_labels(truth, 2, 0.2, rng), rng.normal(truth[:, None], size=(500, 5)))
    chances = softmax(plain_fit(Linear(), rows).held_out, axis=0)
    sources = Sources.of(rows, Inference(rows.shares, np.ones(2, bool)), chances, [])

    def posteriors(classes):
        checks = Checked(checked, np.eye(2, dtype="f4")[classes[checked]].T, sampled=True)
        return checks.in_place(true_classes(sources, checks), rows)

    other = np.where(rows.design.folds.fold == 0, 1 - truth, truth)
    final, first, *rest = np.abs(posteriors(other) - posteriors(truth)).mean(axis=(1, 2))
    assert first < 1e-6 and min(final, *rest) > 0.05


def test_each_pick_most_lowers_the_weighted_variance(rng):
    points, worth = rng.normal(size=(60, 8)), rng.random(60)
    kernel, expected = points @ points.T, []
    for _ in range(10):
        gains = worth @ kernel**2 / (kernel.diagonal() + NOISE)
        gains[expected] = -1
        expected.append(row := gains.argmax())
        kernel = kernel - np.outer(kernel[row], kernel[row]) / (kernel[row, row] + NOISE)
    assert _greedy(points @ points.T, worth, np.ones(60), 10).tolist() == expected


@pytest.mark.parametrize("copies", ["jittered", "with a new column", "none"])
def test_near_copies_share_a_fold_and_other_rows_do_not(copies, rng):
    original = np.arange(1000) // (1 if copies == "none" else 5)
    X = rng.normal(size=(1000, 5)).round(3)[original]
    X += rng.normal(scale=0.01, size=X.shape) * (copies == "jittered")
    X[:, 0] = rng.normal(size=1000) if copies == "with a new column" else X[:, 0]
    folds = plan_folds(X, 0 * original, None, None, rng)
    assert len(set(folds.unit)) == pytest.approx(original.max() + 1, rel=0.03)
    assert len(set(zip(original, folds.fold, strict=True))) == original.max() + 1


def test_neighbours_share_a_cluster_and_exclude_the_rows_own_unit(rng):
    cluster, unit = np.arange(300) % 3, np.arange(300) // 30
    average = neighbour_average(rng.standard_normal((300, 3)) + 20 * np.eye(3)[cluster], unit, rng)
    np.testing.assert_allclose(average @ cluster, cluster, atol=1e-5)
    assert not average.toarray()[unit[:, None] == unit].any()


def test_each_group_gets_its_own_flip_rate(rng):
    score, group = 6 * rng.standard_normal(20_000), rng.integers(2, size=20_000)
    truth = (rng.random(20_000) < expit(score)).astype(int)
    evidence = evidence_of(score, flip_labels(truth, 2, 0.1 + 0.2 * group, rng), attribute=group)
    rates = evidence.votes.counts @ expit(evidence.flips.transition.odds(evidence.votes)).T
    np.testing.assert_allclose(rates.T, np.tile(0.1 + 0.2 * group, (2, 1)), atol=0.025)


def test_the_posterior_is_bayes_rule(rng):
    score, chance = 4 * rng.standard_normal(20_000), np.array([[0.1], [0.3]])
    p = np.array([expit(-score), expit(score)])
    truth = (rng.random(20_000) < p[1]).astype(int)
    observed = flip_labels(truth, 2, chance[truth, 0], rng)
    evidence = evidence_of(score, observed)
    joint = p * np.where(np.arange(2)[:, None] == observed, 1 - chance, chance)
    np.testing.assert_allclose(evidence.flips.transition.rates, [0.1, 0.3], atol=0.02)
    assert np.abs(evidence.posterior - joint / joint.sum(axis=0)).mean() < 0.015


def test_shares_of_a_blurred_cue_are_unbiased(rng):
    value = rng.random(20_000) < 0.1
    position = 3 * value + rng.standard_normal(20_000)
    likelihood = expit(3 * (position - 1.5))
    shares = Cue(np.column_stack([1 - likelihood, likelihood])).shares(np.ones((1, 20_000)))
    assert shares[0, 1] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("rate", [0, 0.2])
def test_without_even_flips_the_labels_give_the_true_recalls(rate, rng):
    y = (rng.random(25_000) < 0.2).astype(int)
    labels, score = flip_labels(y, 2, rate, rng), rng.normal(3 * y - 1)
    mass = without_even_flips(rows_of(labels), np.array([expit(-score), expit(score)]))
    recalls = (mass * [score < 0, score > 0]).sum(axis=1) / mass.sum(axis=1)
    assert recalls == pytest.approx(norm.cdf([1, 2]), abs=0.04)


def shifted_group(rng):
    """Classes 2 deviations apart. A fifth of the rows have their scores 1.5 too high."""
    y, group = rng.integers(2, size=20_000), (rng.random(20_000) < 0.2).astype(int)
    score = rng.normal(2 * y - 1 + 1.5 * group)

    def recalls(fit):
        right = fit.held_out.argmax(axis=0) == y
        return np.array([right[(y == k) & (group == g)].mean() for k in (0, 1) for g in (0, 1)])

    return Fit((), np.array([-score, score]), None), group, y, recalls


def test_equal_recalls_reach_the_bayes_rule_of_each_group(rng):
    fit, group, y, recalls = shifted_group(rng)
    rows = rows_of(y, 1.0 * group[:, None], group)
    equal = equalise(fit, rows, rows.shares[None])
    assert recalls(equal) == pytest.approx([norm.cdf(1)] * 4, abs=0.03)


def test_the_hedge_lifts_the_weak_cell_and_costs_nothing_on_average(rng):
    fit, group, y, recalls = shifted_group(rng)
    rows = rows_of(y, 1.0 * group[:, None])
    before, after = recalls(fit), recalls(hedge(fit, rows, rows.shares[None]))
    assert after.min() > before.min() + 0.2
    assert (before - after) @ [0.4, 0.1, 0.4, 0.1] < 0.01
