import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from endebias.core.errors import EndebiasError
from endebias.input_noise.classifier import InputNoiseClassifier
from endebias.input_noise.noise import Additive, Berkson

SLOPES = [1.0, -1.0, 0.5]
NOISE = Additive(variance=[[0.25, 0.05, 0], [0.05, 0.2, 0], [0, 0, 0]])


def study(rows, seed=0, noise=NOISE):
    """Precise inputs, two readings and labels. The third column has no error."""
    rng = np.random.default_rng(seed)
    precise = rng.multivariate_normal([0, 1, 0], 0.6 * np.eye(3) + 0.4, rows)
    labels = np.where(precise @ SLOPES + 1 > rng.logistic(size=rows), "sick", "healthy")
    tables = precise, noise.pair(precise, rng)[1], noise.pair(precise, rng)[1]
    return *(pd.DataFrame(table, columns=["a", "b", "c"]) for table in tables), labels


@parametrize_with_checks(
    [
        InputNoiseClassifier(),
        InputNoiseClassifier(noise=Berkson(variance=0.1), loss="hinge"),
        InputNoiseClassifier("naive", loss="exponential"),
    ]
)
@pytest.mark.filterwarnings("ignore:Nothing describes the error")
def test_scikit_learns_conventions(estimator, check):
    assert check(estimator) is None


@pytest.mark.parametrize(("method", "left"), [("calibration", 0.25), ("simex", 0.4)])
@pytest.mark.parametrize("source", ["model", "repeat", "repeats", "pairs"])
def test_corrections_remove_most_of_the_bias_in_several_columns(method, left, source):
    precise, noisy, again, labels = study(4000)
    third = NOISE.pair(precise.to_numpy(), np.random.default_rng(1))[1]
    given = {
        "model": {},
        "repeat": {"X_repeat": again},
        "repeats": {"X_repeat": [again, pd.DataFrame(third, columns=again.columns)]},
        "pairs": {"X_precise": precise[:1000], "X_paired": noisy[:1000]},
    }[source]
    model = InputNoiseClassifier(method, noise=NOISE if source == "model" else None)
    true, naive = (LogisticRegression(C=np.inf).fit(X, labels).coef_ for X in (precise, noisy))
    corrected = model.fit(noisy, labels, **given).coef_
    assert np.linalg.norm(corrected - true) < left * np.linalg.norm(naive - true)


@pytest.mark.parametrize("method", ["naive", "precise", "pooled"])
def test_plain_methods_are_logistic_regression_on_their_rows(method):
    precise, noisy, _, y = study(400)
    X = pd.concat([noisy[:300], precise[300:]])
    model = InputNoiseClassifier(method).fit(X[:300], y[:300], X_precise=X[300:], y_precise=y[300:])
    rows = {"naive": slice(300), "precise": slice(300, None), "pooled": slice(None)}[method]
    expected = LogisticRegression(C=np.inf, tol=1e-8).fit(X[rows], y[rows])
    assert np.allclose(model.predict_proba(precise), expected.predict_proba(precise), atol=1e-3)
    assert (model.predict(precise) == expected.predict(precise)).all()


def test_weighted_pooling_uses_noisy_rows_only_as_far_as_they_help():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1100, 20))
    y = X.sum(axis=1) > rng.logistic(size=1100)
    extra = {"X_precise": X[1000:], "y_precise": y[1000:]}
    clean = InputNoiseClassifier().fit(X[:1000], y[:1000], **extra)
    scrambled = InputNoiseClassifier().fit(-X[:1000], y[:1000], **extra)
    assert clean.method_ == "weighted"
    assert clean.noisy_weight_ >= 0.1
    assert scrambled.noisy_weight_ <= 0.01


def test_a_search_splits_the_repeated_readings_with_their_rows():
    _, noisy, again, labels = study(300)
    grid = {"inputnoiseclassifier__method": ["naive", "calibration"]}
    search = GridSearchCV(make_pipeline(InputNoiseClassifier()), grid, error_score="raise")
    assert search.fit(noisy, labels, inputnoiseclassifier__X_repeat=again).best_score_ > 0.6


def test_units_and_redundant_columns_do_not_matter():
    precise, noisy, again, labels = study(500)

    def awkward(table):
        return (table * [1e6, 1e-6, 1] + [1e7, 0, 0]).assign(constant=0.1, twin=table["c"])

    plain = InputNoiseClassifier().fit(noisy, labels, X_repeat=again)
    model = InputNoiseClassifier().fit(awkward(noisy), labels, X_repeat=awkward(again))
    expected = plain.decision_function(precise)
    assert np.allclose(model.decision_function(awkward(precise)), expected, atol=1e-3)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "exponential"])
@pytest.mark.parametrize("method", ["naive", "calibration", "simex"])
def test_separable_data_gets_a_boundary_in_the_gap(loss, method):
    X, y = np.array([[-3.0], [-2], [-1], [1], [2], [3]]) + 10, [0, 0, 0, 1, 1, 1]
    model = InputNoiseClassifier(method, noise=Additive(variance=0.01), loss=loss).fit(X, y)
    assert model.predict(X).tolist() == y
    assert -model.intercept_[0] / model.coef_[0, 0] == pytest.approx(10, abs=0.2)


def test_an_uncorrected_fit_warns():
    with pytest.warns(UserWarning, match="not corrected"):
        assert InputNoiseClassifier().fit([[0], [1]], [0, 1]).method_ == "naive"


PRECISE, X, AGAIN, Y = study(60)
LABELLED = pd.Series({"c": 0, "b": 0.1, "a": 0.2})


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({}, {"y": np.zeros(60)}, "one class"),
        ({}, {"X_repeat": AGAIN[["b", "a", "c"]]}, "X_repeat: .*feature names"),
        ({}, {"X_repeat": AGAIN[:50]}, "X_repeat has 50 rows, X 60"),
        ({}, {"X_repeat": AGAIN[::-1]}, "another order"),
        ({}, {"X_repeat": AGAIN.mask(AGAIN > 1)}, "X_repeat: .*NaN"),
        ({}, {"X_precise": PRECISE[["a", "b"]], "y_precise": Y}, "X_precise: .*feature names"),
        ({}, {"X_precise": PRECISE}, "goes with"),
        ({}, {"X_precise": PRECISE, "y_precise": Y[:9]}, "y_precise 9"),
        ({}, {"X_precise": PRECISE, "y_precise": Y == "sick"}, "has the label"),
        ({}, {"X_precise": PRECISE, "y_precise": ["sick"] * 60}, "both classes"),
        ({}, {"X_precise": PRECISE[:4], "X_paired": X[:4]}, "at least 5 rows"),
        ({"noise": Additive(variance=X.var())}, {}, "column 0 .* as large as its observed"),
        ({"noise": Additive(variance=0.9 * X.var())}, {}, "combination of columns"),
        ({"noise": Additive(variance=LABELLED)}, {}, "is labelled"),
        ({"noise": NOISE}, {"X_repeat": AGAIN}, "in one way"),
        ({"noise": 0.1}, {}, "must be a model"),
        ({"method": "simex"}, {}, "description of the error"),
        ({"method": "pooled"}, {}, "needs X_precise"),
        ({"method": "simx"}, {}, "Did you mean 'simex'"),
        ({"method": "naive", "loss": "square"}, {}, "Unknown loss"),
        ({"ridge": 0}, {}, "positive"),
    ],
)
def test_bad_input_names_its_cause(settings, given, message):
    with pytest.raises(EndebiasError, match=message):
        InputNoiseClassifier(**settings).fit(**{"X": X, "y": Y} | given)
