import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

import endebias
from endebias import ENDClassifier, EndebiasError, ENDRegressor, RobustClassifier

pytestmark = pytest.mark.filterwarnings("ignore:END needs", "ignore:The fit is plain")


@parametrize_with_checks([ENDClassifier(epochs=5), ENDRegressor(epochs=5)])
@pytest.mark.parametrize("fewest_rows", [200, 20])  # The checks' data is too small for END.
def test_scikit_learns_conventions(estimator, check, fewest_rows, monkeypatch):
    monkeypatch.setattr("endebias.end.learning.FEWEST_TO_CHOOSE_TAU", fewest_rows)
    assert check(estimator) is None


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("ENDClassifier", {"tau": [None, 0.1], "epochs": [3]}),
        ("RobustClassifier", {"random_state": [0]}),
        ("InputNoiseClassifier", {"loss": ["logistic", "hinge"]}),
    ],
)
@pytest.mark.filterwarnings("ignore:Nothing describes the error")
def test_a_grid_search_over_a_pipeline_takes_frames_and_string_labels(name, grid, cued):
    data = cued(500)
    frame = pd.DataFrame({"size": data.X[:, 0], "place": np.where(data.X[:, 1] > 0, "sea", "land")})
    labels = pd.Series(np.array(["sparrow", "gull"])[data.y])
    encoder = make_column_transformer((OneHotEncoder(), ["place"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, getattr(endebias, name)())
    grid = {f"{name.lower()}__{key}": values for key, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame, labels)
    assert (search.predict(frame) == labels).mean() > 0.8
    assert list(search.classes_) == ["gull", "sparrow"]


def test_end_beats_a_plain_fit_on_the_rare_group_under_noise(cued):
    train, rare = cued(2000, flipped=0.1), cued(2000, seed=1, rare=1)
    end, plain = (ENDClassifier(**kw).fit(train.X, train.y) for kw in ({}, {"tau": None}))
    assert end.score(rare.X, rare.y) > plain.score(rare.X, rare.y) + 0.08
    assert train.minority[end.scf_indices_].mean() > 4 * train.minority.mean()
    assert train.flips[end.scf_indices_].mean() < 1.5 * train.flips.mean()
    assert end.tau_ in end.tau
    assert plain.tau_ is None


def test_the_scf_set_is_the_tail_of_a_gamma(cued):
    data = cued(600)
    model = ENDClassifier(tau=0.1, epochs=4).fit(data.X, data.y)
    mean, variance = model.uncertainty_.mean(), model.uncertainty_.var()
    tail = stats.gamma.sf(model.uncertainty_, mean**2 / variance, scale=variance / mean)
    assert model.scf_indices_.tolist() == np.flatnonzero(tail < 0.1).tolist() != []


def test_the_regressor_nears_ridge_on_diabetes():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    end = GridSearchCV(ENDRegressor(tau=0.1), {"hidden": [(), (16,)]}, cv=2).fit(X[:420], y[:420])
    ridge = GridSearchCV(RidgeCV(), {}, cv=2).fit(X[:420], y[:420])
    assert end.best_score_ > ridge.best_score_ - 0.05
    assert end.best_estimator_.tau_ == 0.1


def test_a_column_in_large_units_does_not_drown_a_wide_table(cued):
    data = cued(600)
    rng = np.random.default_rng(0)
    X = np.column_stack([data.X, rng.normal(0, 1e6, 600), rng.random((600, 120)) < 0.02])
    model = ENDClassifier(tau=None, epochs=5).fit(X[:400], data.y[:400])
    assert model.score(X[400:], data.y[400:]) > 0.9


@pytest.mark.parametrize("kind", [ENDClassifier, ENDRegressor, RobustClassifier])
def test_small_data_warns_and_fits_plainly(kind, cued):
    data = cued(60, rare=0)
    with pytest.warns(UserWarning, match="plain"):
        model = kind().fit(data.X, data.y)
    assert model.score(data.X, data.y) > 0.8


def test_an_empty_scf_set_does_not_pass_as_end(cued):
    data = cued(300)
    with pytest.warns(UserWarning, match="plain, not END.*needs τ above"):
        model = ENDClassifier(tau=1e-30, epochs=2).fit(data.X, data.y)
    assert model.tau_ is None


def test_the_seed_alone_decides_the_fit(cued):
    data, state = cued(300), torch.get_rng_state()
    first, again, other = (
        ENDClassifier(epochs=2, random_state=seed).fit(data.X, data.y).predict_proba(data.X)
        for seed in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first != other).any()
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("setting", [{"tau": 2}, {"epochs": 1}, {"hidden": [0]}, {"lr": np.nan}])
def test_a_bad_setting_is_named(setting, cued):
    data = cued(300)
    with pytest.raises(EndebiasError, match=f"^{next(iter(setting))}: "):
        ENDClassifier(**setting).fit(data.X, data.y)


def test_the_scf_set_of_waterbirds_is_rich_in_rare_birds(real_data):
    birds = np.load(real_data / "waterbirds-resnet50/train.npz")
    flips = np.random.default_rng(0).random(len(birds["y"])) < 0.2
    chosen = ENDClassifier(tau=0.1).fit(birds["X"], birds["y"] ^ flips).scf_indices_
    minority = birds["y"] != birds["place"]
    assert minority[chosen].mean() > 3 * minority.mean()
    assert flips[chosen].mean() < 0.3
