import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from endebias.input_noise.linear.solver import Rows, Solver, decision
from endebias.input_noise.linear.surrogates import SURROGATES
from endebias.study.input_noise.scores import percent_scores


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(4, 300, 3))
    labels = inputs @ [2, -1, 0] + 0.5 > rng.logistic(size=(4, 300))
    return Rows(inputs * [1, 50, 0.1] + [0, 120, 3], labels)


def test_a_weighted_batch_matches_scikit_learn(rows):
    weights = np.random.default_rng(1).uniform(0, 2, len(rows))
    ours = Solver().fit(rows, weights)
    for fitted, inputs, labels in zip(ours, rows.inputs, rows.labels, strict=True):
        theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
        theirs.fit(inputs, labels, weights)
        assert fitted == pytest.approx([*theirs.coef_[0], *theirs.intercept_], rel=1e-3)


def test_the_hinge_matches_a_support_vector_machine(rows):
    ours = decision(Solver("hinge").fit(rows), rows.inputs)
    for scores, inputs, labels in zip(ours, rows.inputs, rows.labels, strict=True):
        scaled = StandardScaler().fit_transform(inputs)
        theirs = SVC(kernel="linear", C=100).fit(scaled, labels).decision_function(scaled)
        expected = metrics.hinge_loss(labels, theirs)
        assert expected - 1e-3 < metrics.hinge_loss(labels, scores) < expected + 1e-5


def test_the_exponential_loss_matches_a_general_minimiser(rows):
    design = np.column_stack([StandardScaler().fit_transform(rows.inputs[0]), np.ones(len(rows))])
    signs = 2 * rows.labels[0] - 1
    best = minimize(lambda c: np.exp(-signs * (design @ c)).mean(), np.zeros(4)).x
    ours = decision(Solver("exponential").fit(rows), rows.inputs)[0]
    assert ours == pytest.approx(design @ best, abs=1e-3)


@pytest.mark.parametrize("loss", SURROGATES)
def test_a_distant_start_reaches_the_same_fit(rows, loss):
    fitted = Solver(loss).fit(rows)
    again = Solver(loss).fit(rows, start=-5 * fitted)
    assert np.allclose(decision(again, rows.inputs), decision(fitted, rows.inputs), atol=0.01)


def test_scores_match_scikit_learn():
    predicted, labels = np.random.default_rng(0).random((2, 3, 50)) < 0.4
    predicted[0] = False
    for name, values in percent_scores(predicted, labels).items():
        options = {} if name == "accuracy" else {"zero_division": 0}
        score = getattr(metrics, f"{name}_score")
        expected = [100 * score(y, p, **options) for y, p in zip(labels, predicted, strict=True)]
        assert values == pytest.approx(expected)
