"""Learners, evidence and kinds of input, on data whose truth is known by construction."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from endebias import EndebiasError, RobustClassifier, training_targets
from endebias.study.corruptions import flip_labels
from tests.gaussians import gaussian


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    "estimator", ["auto", RandomForestClassifier(30, min_samples_leaf=10), KNeighborsClassifier(25)]
)
def test_other_learners_find_a_ring_through_flips(estimator, rng):
    X = rng.uniform(-1, 1, (3000, 2))
    y = ((X**2).sum(axis=1) < 0.6).astype(int)
    model = RobustClassifier(random_state=0, estimator=estimator).fit(
        X[:2000], flip_labels(y[:2000], 2, 0.2, rng)
    )
    assert model.score(X[2000:], y[2000:]) > 0.92
    assert model.flip_rates_ == pytest.approx([0.2, 0.2], abs=0.05)
    assert not hasattr(model, "coef_")


def test_auto_stays_linear_where_the_truth_is():
    case = gaussian(0, rows=2000, columns=10, cue=0)
    model = RobustClassifier(random_state=0, estimator="auto").fit(case.X, case.truth.target)
    scores = case.X @ model.coef_[0] + model.intercept_
    np.testing.assert_allclose(model.decision_function(case.X), scores, atol=1e-9)


@pytest.mark.parametrize(
    "options", [{"estimator": LinearSVC()}, {"estimator": "forest"}, {"cue": "x"}]
)
def test_unusable_options_are_named(options, rng):
    with pytest.raises(EndebiasError, match="must be 'auto'"):
        RobustClassifier(**options).fit(rng.random((200, 2)), np.arange(200) % 2)


def test_annotators_with_gaps_are_weighed_by_their_reliability(rng):
    case, rates = gaussian(0, rows=1500, columns=5, core=1.5, cue=0), np.array([0.05, 0.3, 0.45])
    y = case.truth.target
    votes = pd.DataFrame({a: flip_labels(y, 2, r, rng) for a, r in enumerate(rates)}).astype(float)
    votes.iloc[:, 1:] = votes.iloc[:, 1:].mask(rng.random((1500, 2)) < 0.3)
    model = RobustClassifier(random_state=0).fit(case.X, votes)
    assert model.classes_.tolist() == [0, 1]
    assert model.reliability_ == pytest.approx(1 - rates, abs=0.05)
    assert (model.posterior_.argmax(axis=1) == y).mean() > 0.94


def test_rows_of_no_weight_teach_nothing(rng):
    case = gaussian(0, rows=2000, columns=5, cue=0)
    poisoned = np.arange(2000) < 1200
    model = RobustClassifier(random_state=0).fit(
        case.X, case.truth.target ^ poisoned, sample_weight=~poisoned
    )
    assert case.worst_group(model.predict(case.held_out)) > norm.cdf(1.5) - 0.04


@pytest.mark.parametrize("draw", [0, 1, 2])
def test_an_attribute_known_for_a_tenth_of_the_rows_is_spread(draw):
    case = gaussian(draw, columns=20, cue=3)
    known = np.where(np.arange(4000) < 400, case.truth.attribute, None)
    model = RobustClassifier(random_state=0).fit(case.X, case.noisy_labels(0.1, 0), known)
    assert len(model.group_flip_rates_) == 2
    assert case.worst_group(model.predict(case.held_out)) > 0.85


def test_a_cue_that_is_a_column_is_reported(loans):
    X, y = loans.frame.drop(columns="repaid"), loans.frame.repaid
    model = RobustClassifier(random_state=0).fit(X, y)
    assert (model.cue_found_, model.cue_column_) == (False, "branch")
    assert RobustClassifier(random_state=0, cue="off").fit(X, y).cue_column_ is None


def test_a_cue_that_is_a_column_is_removed_on_request():
    """With the cue left in, the rows that go against it are the ones that fail."""
    gaps = []
    for draw in range(6):
        case = gaussian(draw, rows=1500, columns=5, core=2.5, cue=0, minority=0.1)
        X, new = (
            pd.DataFrame(rows).add_prefix("x").assign(branch=np.where(truth.attribute, "n", "s"))
            for rows, truth in ((case.X, case.truth), (case.held_out, case.held_out_truth))
        )
        labels = case.noisy_labels(0.1, draw)
        cues = "off", "accept", "branch"
        models = (RobustClassifier(random_state=0, cue=cue).fit(X, labels) for cue in cues)
        gaps.append([norm.cdf(1.25) - case.worst_group(model.predict(new)) for model in models])
    left_in, *removed = np.transpose(gaps)  # under the Bayes rule
    assert left_in.min() > 0.15
    assert np.mean(removed) < 0.07 and np.max(removed) < left_in.min()


def test_real_shares_average_to_the_base_rate():
    case = gaussian(0, columns=5, shares=(0.88, 0.12), core=2, cue=0)
    model = RobustClassifier(random_state=0).fit(case.X, case.truth.target)
    assert model.predict_proba(case.X)[:, 1].mean() > 0.25
    assert model.predict_proba(case.X, shares="real")[:, 1].mean() == pytest.approx(0.12, abs=0.015)


def test_a_wide_sparse_matrix_of_words(rng):
    y = rng.integers(2, size=3000)
    words = np.hstack(
        [rng.integers(5000, size=(3000, 10)), rng.integers(50, size=(3000, 3)) + 50 * y[:, None]]
    )
    X = sparse.csr_matrix((np.ones(words.size), (np.arange(3000).repeat(13), words.ravel())))
    model = RobustClassifier(random_state=0, estimator="auto").fit(
        X[:2000], flip_labels(y[:2000], 2, 0.2, rng)
    )
    assert model.score(X[2000:], y[2000:]) > 0.93
    assert model.coef_.shape == (1, X.shape[1])


@pytest.mark.parametrize("given", [False, True])
def test_rows_beyond_the_sample_are_judged_as_well_as_those_in_it(given, monkeypatch):
    monkeypatch.setattr("endebias.robust.rows.MOST_ROWS", 3000)
    case = gaussian(0, rows=9000, columns=40)
    attribute = case.truth.attribute if given else None
    model = RobustClassifier(random_state=0).fit(case.X, case.noisy_labels(0.2, 0), attribute)
    assert (model.posterior_.argmax(axis=1) == case.truth.target).mean() > 0.96
    assert case.worst_group(model.predict(case.held_out)) > 0.85


def test_training_targets_give_every_cell_the_same_mass():
    case = gaussian(0, columns=40)
    targets = training_targets(
        case.X, case.noisy_labels(0.2, 0), sensitive_features=case.truth.attribute
    )
    cells = np.eye(2)[case.truth.attribute].T @ (targets.labels * targets.weights[:, None])
    np.testing.assert_allclose(cells / 4000, 0.25, atol=0.01)
