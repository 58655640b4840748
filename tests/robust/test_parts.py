"""Each part of the method against an independent answer."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression

from endebias.crossfit.folds import plan_folds
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.linear import Design, ridge_path
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import fit_softmax, soft_label_loss
from endebias.crossfit.space import principal_space
from endebias.robust import referee
from endebias.robust.anchor import fit_anchor
from endebias.robust.claims import accuracy_interval
from endebias.robust.cue.values import Cue
from endebias.robust.flips.evidence import Evidence, Source, neighbours_labels
from endebias.robust.flips.neighbours import neighbour_average
from endebias.robust.flips.range import Range
from endebias.robust.flips.risk import flip_risk
from endebias.robust.flips.transition import fit_flips
from endebias.robust.flips.votes import Votes
from endebias.robust.opinion import Opinion, Scorer
from endebias.robust.thresholds import equalise, hedge
from endebias.study.corruptions import flip_labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rows_of(labels, X=None, attribute=0):
    same = np.ones(len(labels), int)
    return Rows(X, labels[:, None], -same, attribute * same, 1.0 * same, -same, 2)


def design_of(X):
    space, row = principal_space(X, np.random.default_rng(0)), np.arange(len(X))
    return Design(space, space.project(X), row, row % 5)


def evidence_of(score, labels, **known):
    votes = Votes.of(rows_of(labels, **known))
    return Evidence([Source(np.array([0 * score, score]))], votes, np.arange(len(labels)))


def opinion_of(score):
    return Opinion(Scorer(np.zeros((2, 1)), np.zeros(2)), np.array([-score, score]) / score.std())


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


@pytest.mark.parametrize("other", [None, Trees()], ids=["linear", "trees"])
def test_held_out_scores_have_not_seen_their_labels(other, rng):
    X, y = rng.standard_normal((400, 300)).astype("f4"), rng.integers(2, size=400)
    anchor = fit_anchor(rows := rows_of(y, X), rows, design_of(X), not other, other)
    assert (anchor.held_out.argmax(axis=0) == y).mean() < 0.58


def test_the_anchor_is_group_balanced_logistic_regression(rng):
    y = rng.integers(2, size=5000)
    group = y ^ (rng.random(5000) < 0.1)
    X, cell = rng.normal(np.column_stack([y, 3 * group])), 2 * y + group
    anchor = fit_anchor(rows := rows_of(y, X, group), rows, design_of(X), True, None)
    expected = LogisticRegression().fit(X, y, 1250 / np.bincount(cell)[cell])
    assert (anchor.scorer(X).argmax(axis=1) == expected.predict(X)).mean() > 0.98


def test_a_folds_evidence_is_blind_to_its_labels(rng):
    y = rng.integers(2, size=500)
    design = design_of(rng.normal(y[:, None], size=(500, 30)))
    neighbours = neighbour_average(design.Z, design.unit, rng)
    nothing = np.zeros((2, 500))

    def nested(labels):
        def loss(shares):
            return soft_label_loss(np.eye(2, dtype="f4")[labels].T * shares)

        [fit] = ridge_path(design, loss, nothing, lambda _: 0, [1e-3])
        nearby = neighbours_labels(neighbours, rows_of(labels).shares, design)
        return np.array([nearby.nested(), fit.nested(design, loss, nothing)])

    moved = np.abs(nested(np.where(design.fold == 0, 1 - y, y)) - nested(y)).mean(axis=(2, 3))
    assert (moved[:, 0] < 0.02).all() and (moved[:, 1:] > 0.1).all()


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


@pytest.mark.parametrize("slope", [0, 1], ids=["even", "by input"])
def test_the_posterior_is_bayes_rule(rng, slope):
    score, risk = 4 * rng.standard_normal(20_000), np.exp(slope * rng.standard_normal(20_000))
    p = np.array([expit(-score), expit(score)])
    truth = (rng.random(20_000) < p[1]).astype(int)
    odds = np.array([[0.1 / 0.9], [0.3 / 0.7]]) * risk
    chance = odds / (1 + odds)
    observed = flip_labels(truth, 2, chance[truth, np.arange(20_000)], rng)

    votes, scores = Votes.of(rows_of(observed), np.log(risk)), np.array([[0 * score, score]])
    flips = fit_flips(scores, votes)
    joint = p * np.where(np.arange(2)[:, None] == observed, 1 - chance, chance)
    np.testing.assert_allclose(flips.transition.rates, [0.1, 0.3], atol=0.015)
    posterior = flips.posterior(flips.prior(scores), votes)
    assert np.abs(posterior - joint / joint.sum(axis=0)).mean() < 0.01


@pytest.mark.parametrize(("slope", "rate"), [(1, 0), (6, 0), (1, 0.2), (6, 0.2)])
def test_the_range_holds_the_flip_rate_and_only_clear_classes_make_flips_certain(slope, rate, rng):
    for _ in range(5):
        score = slope * rng.standard_normal(3000)
        labels = flip_labels((rng.random(3000) < expit(score)).astype(int), 2, rate, rng)
        found = Range.of(evidence_of(score, labels))
        low, high = (flips.transition.rates.mean() for flips in (found.certain, found.most))
        assert low - 1e-3 < rate < high
        assert (low > 0.05) == (slope == 6 and rate > 0)


def test_risk_follows_the_direction_of_the_flips_and_only_then(rng):
    X, truth = rng.standard_normal((3000, 5)).astype("f4"), rng.integers(2, size=3000)
    design = design_of(X)
    uneven = flip_risk(design, flip_labels(truth, 2, expit(X[:, 0] - 1.5), rng), truth)
    assert np.polyfit(X[:, 0], uneven, 1)[0] == pytest.approx(1, abs=0.15)
    assert flip_risk(design, flip_labels(truth, 2, 0.2, rng), truth) is None


def test_shares_of_a_blurred_cue_are_unbiased(rng):
    value = rng.random(20_000) < 0.1
    position = 3 * value + rng.standard_normal(20_000)
    likelihood = expit(3 * (position - 1.5))
    shares = Cue(np.column_stack([1 - likelihood, likelihood])).shares(np.ones((1, 20_000)))
    assert shares[0, 1] == pytest.approx(0.1, abs=0.01)


def cells_of(labels, group, transition):
    transitions = np.broadcast_to(transition, (3, group.max() + 1, 2, 2))
    return referee.backward_corrected(np.eye(2)[labels].T, np.ones(len(group)), group, transitions)


def test_backward_correction_gives_the_true_recalls(rng):
    y = (rng.random(100_000) < 0.2).astype(int)
    labels, score = flip_labels(y, 2, 0.1 + 0.2 * y, rng), rng.normal(2 * y - 0.5)
    cells = cells_of(labels, 0 * y, [[0.9, 0.1], [0.3, 0.7]])
    recalls = cells.recalls(referee.choices(opinion_of(score).held_out))
    assert recalls[1, :, 0] == pytest.approx(norm.cdf([0.5, 1.5]), abs=0.015)


@pytest.mark.parametrize(("lean", "shares"), [(0, [0.75, 1]), (3, [0])], ids=["better", "erases"])
def test_the_referee_follows_a_better_opinion_and_not_one_that_erases_a_cell(lean, shares, rng):
    y = rng.integers(2, size=10_000)
    group = y ^ (rng.random(10_000) < 0.1)
    anchor, second = (
        rng.normal(y - 0.5),
        rng.normal((2 - lean / 2) * (y - 0.5) + lean * (group - 0.5)),
    )
    cells, trains = cells_of(y, group, np.eye(2)), design_of(anchor[:, None]).trains
    flips = SimpleNamespace(weights=np.ones(3) / 3, decided=True)
    assert (
        referee.blend(opinion_of(anchor), opinion_of(second), cells, trains, flips, False)[1]
        in shares
    )


def shifted_group(rng):
    """Classes 2 deviations apart. A fifth of the rows have their scores 1.5 too high."""
    y, group = rng.integers(2, size=20_000), (rng.random(20_000) < 0.2).astype(int)

    def recalls(opinion):
        right = opinion.held_out.argmax(axis=0) == y
        return np.array([right[(y == k) & (group == g)].mean() for k in (0, 1) for g in (0, 1)])

    return opinion_of(rng.normal(2 * y - 1 + 1.5 * group)), group, y, recalls


def test_equal_recalls_reach_the_bayes_rule_of_each_group(rng):
    opinion, group, y, recalls = shifted_group(rng)
    equal = equalise(opinion, design_of(1.0 * group[:, None]), cells_of(y, group, np.eye(2)))
    assert recalls(equal) == pytest.approx([norm.cdf(1)] * 4, abs=0.03)


def test_the_hedge_lifts_the_weak_cell_and_costs_nothing_on_average(rng):
    opinion, group, y, recalls = shifted_group(rng)
    X = 1.0 * group[:, None]
    before, after = recalls(opinion), recalls(hedge(opinion, design_of(X), X, np.eye(2)[y].T))
    assert after.min() > before.min() + 0.2
    assert (before - after) @ [0.4, 0.1, 0.4, 0.1] < 0.01


@pytest.mark.parametrize("copies", [1, 7])
@pytest.mark.parametrize("hits", [150, 200])
def test_an_interval_is_wilsons_for_four_folds_however_often_each_row_is_copied(hits, copies):
    unit = np.arange(200).repeat(copies)
    expected = binomtest(hits * 4 // 5, 160).proportion_ci(method="wilson")
    found = accuracy_interval(unit < hits, np.ones(len(unit)), unit)
    assert found == pytest.approx((hits / 200, *expected), abs=1e-3)
