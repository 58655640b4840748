import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from endebias.crossfit import fit
from endebias.crossfit.design import Design
from endebias.crossfit.features import Features
from endebias.crossfit.fit import best_fit, cross_fit
from endebias.crossfit.learners import words
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.learners.trees import Trees
from endebias.crossfit.learners.words import Words
from endebias.crossfit.learners.wrapped import Wrapped
from endebias.crossfit.target import Target


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def design_of(features):
    return Design.of(features, np.zeros(len(features), int), None, None, np.random.default_rng(0))


def one_hot(y):
    return np.eye(y.max() + 1)[y].T


@pytest.mark.parametrize("learner", [Linear(), Trees(), Words()], ids=lambda each: each.name)
@pytest.mark.parametrize("outputs", [1, 2, 3])
def test_held_out_scores_foretell_new_rows(learner, outputs, rng):
    X = rng.normal(size=(2600, 4))
    features = Features(X, words=sparse.random_array((2600, 300), density=0.01, rng=rng).tocsr())
    y = X[:, :outputs] + rng.normal(size=(2600, outputs))
    if outputs == 1:
        target = Target.quantity(1e6 + y[:, 0], np.ones(2600))
    else:
        target = Target.classes(one_hot(y.argmax(axis=1)))
    old, new = np.arange(600), np.arange(600, 2600)
    found = cross_fit(learner, design_of(features.take(old)), target.take(old))
    scores = found.held_out, found.model()(features.take(new))
    if outputs == 1:
        errors = [np.std(s - target.values[:, r]) for s, r in zip(scores, (old, new), strict=True)]
        assert errors == pytest.approx([1, 1], abs=0.12)
    else:
        best = np.mean(X[:, :outputs].argmax(axis=1) == y.argmax(axis=1))
        for each, rows in zip(scores, (old, new), strict=True):
            right = each.argmax(axis=0) == y[rows].argmax(axis=1)
            assert right.mean() == pytest.approx(best, abs=0.06)


def test_words_solve_scikit_learns_ridge(rng, monkeypatch):
    monkeypatch.setattr(words, "PENALTIES", [1.0])
    monkeypatch.setattr(words, "TOLERANCE", 1e-5)
    counts = sparse.random_array((200, 500), density=0.02, rng=rng).tocsr()
    design, y = design_of(Features(rng.normal(size=(200, 3)), words=counts)), rng.normal(size=200)
    model = cross_fit(Words(), design, Target.quantity(y, np.ones(200))).model()
    both = np.hstack([design.Z, counts.toarray()])
    expected = Ridge(1.0).fit(both, y).predict(both)
    np.testing.assert_allclose(model(design.features)[0], expected, atol=1e-3)


def test_trees_take_categories_and_gaps(rng):
    shop, amount = rng.integers(60, size=4000), rng.normal(size=4000)
    amount[gap := rng.random(4000) < 0.2] = np.nan
    odds = 2 * rng.normal(size=60)[shop] + 2 * gap
    y = (rng.logistic(size=4000) < odds).astype(int)
    features = Features(rng.normal(size=(4000, 2)), np.column_stack([shop, amount]), (0,))
    found = best_fit([Linear(), Trees()], design_of(features), Target.classes(one_hot(y)))
    assert found.name == "trees"
    assert roc_auc_score(y, found.held_out[1]) > roc_auc_score(y, odds) - 0.025


def test_trees_survive_constant_columns():
    target = Target.quantity(np.arange(50.0), np.ones(50))
    design = design_of(Features(np.ones((50, 2))))
    np.testing.assert_allclose(cross_fit(Trees(), design, target).model()(design.features), 24.5)


def test_a_pipelines_last_step_gets_the_weights(rng):
    X, y, weights = rng.normal(size=(200, 2)), rng.integers(2, size=200), rng.random(200)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    target = Target.classes(one_hot(y) * weights)
    model = cross_fit(Wrapped(pipeline, 0), design_of(Features(X)), target).model()
    pipeline.fit(X, y, logisticregression__sample_weight=weights / weights.mean())
    np.testing.assert_allclose(model.estimator[-1].coef_, pipeline[-1].coef_, rtol=1e-3)


def test_a_large_table_is_tuned_on_a_sample_and_all_its_rows_are_scored(rng, monkeypatch):
    monkeypatch.setattr(fit, "MOST_ROWS", 300)
    X = rng.normal(size=(3000, 3))
    y = X @ [1, 2, 3] + rng.normal(size=3000)
    found = cross_fit(Linear(), design_of(Features(X)), Target.quantity(y, rng.random(3000)))
    assert np.std(found.held_out[0] - y) == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(found.model().weights[0], [1, 2, 3], atol=0.08)
