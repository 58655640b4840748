"""`RobustClassifier` on data whose truth is known by construction."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from endebias import RobustClassifier
from endebias.core.errors import EndebiasError
from endebias.datasets import waterbirds
from endebias.datasets._prepare import Model, prepare
from endebias.study.corruptions import flip_labels
from tests.gaussians import by_class, coloured_digits, gaussian, prepared

BAYES = norm.cdf(1.5)  # the best worst-group accuracy when classes lie 3 deviations apart


def score(case, labels, attribute=None):
    model = RobustClassifier(random_state=0).fit(case.X, labels, sensitive_features=attribute)
    return model, case.worst_group(model.predict(case.held_out))


def plain_score(case, labels):
    model = LogisticRegression(class_weight="balanced", C=0.1, max_iter=500).fit(case.X, labels)
    return case.worst_group(model.predict(case.held_out))


@pytest.mark.filterwarnings("ignore:Too few rows", "ignore:The inputs do not predict")
@parametrize_with_checks([RobustClassifier(random_state=0)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("kind", "rate", "flip_rates"),
    [
        ("symmetric", 0.0, [0, 0]),
        ("symmetric", 0.2, [0.2, 0.2]),
        ("by_class", 0.2, [0.1, 0.3]),
    ],
)
def test_nears_the_bayes_rule_and_finds_the_flip_rates(kind, rate, flip_rates):
    case = gaussian(0, columns=40)
    labels = case.noisy_labels(rate, 0, kind)
    model, worst = score(case, labels)
    assert plain_score(case, labels) < 0.8
    assert worst > BAYES - 0.08
    assert model.flip_rates_ == pytest.approx(flip_rates, abs=0.03)


def test_flips_that_depend_on_the_input_are_not_learnt():
    case = gaussian(0, columns=40)
    labels = case.noisy_labels(0.2, 0, "by_input")
    assert score(case, labels)[1] > 0.78 > plain_score(case, labels) + 0.2


@pytest.mark.parametrize(("rate", "kind", "draw"), [(0.3, "symmetric", 101), (0.2, "by_input", 0)])
def test_waterbirds_does_not_collapse(rate, kind, draw, real_data, tmp_path):
    """In the first, one of the search's looks takes the bird for the cue."""
    birds = waterbirds.load(waterbirds.fetch(real_data / "waterbirds-resnet50", tmp_path))
    prepare(birds, Model(backbone="", full_networks=False, hidden=[]), None, tmp_path)
    case = prepared(tmp_path)
    model = RobustClassifier(random_state=draw).fit(case.X, case.noisy_labels(rate, draw, kind))
    assert case.worst_group(model.predict(case.held_out)) > 0.7


@pytest.mark.parametrize(
    "options",
    [
        {"shares": (0.9, 0.1)},
        {"shares": (0.85, 0.15), "minority": (0.48, 0.06)},
        {"shares": (0.5, 0.3, 0.2), "minority": 0.1},
        {"minority": 0.15, "core": 2},
    ],
    ids=["imbalance", "cue in one class", "three classes", "weak core"],
)
def test_beats_logistic_regression_under_other_cues(options):
    case = gaussian(1, columns=40, **options)
    labels = case.noisy_labels(0.2, 1)
    model, worst = score(case, labels)
    assert model.cue_found_
    assert worst > plain_score(case, labels) + 0.15


def test_finds_colour_although_its_rare_rows_pass_for_flips():
    case = coloured_digits()
    model, worst = score(case, case.noisy_labels(0.2, 0))
    assert (model.cue_ == case.truth.attribute).mean() > 0.99
    assert worst > 0.6


def test_the_attribute_helps_where_the_cue_is_too_faint_to_find():
    case = gaussian(0, columns=40, cue=2)
    labels = case.noisy_labels(0.2, 0)
    names = pd.Series(np.array(["land", "water"])[case.truth.attribute])
    model, given = score(case, labels, names)
    assert given > score(case, labels)[1] + 0.05
    np.testing.assert_array_equal(model.cue_, case.truth.attribute)


@pytest.mark.parametrize("options", [{"cue": 0}, {"minority": 0.5}], ids=["absent", "unrelated"])
def test_finds_no_cue_where_none_goes_with_the_class(options):
    case = gaussian(0, columns=40, **options)
    model, worst = score(case, case.noisy_labels(0.2, 0))
    assert not model.cue_found_
    assert not model.cue_.any()
    assert worst > BAYES - 0.04


def test_keeps_up_with_logistic_regression_on_a_real_table():
    gaps = []
    for draw in range(5):
        case = by_class(*load_breast_cancer(return_X_y=True), draw)
        gaps.append(score(case, case.truth.target)[1] - plain_score(case, case.truth.target))
    assert np.mean(gaps) > -0.02


@pytest.mark.parametrize("draw", range(3))
def test_distinct_classes_do_not_pass_for_a_cue(draw):
    X, digit = load_digits(return_X_y=True)
    case = by_class(X[digit < 2], digit[digit < 2], draw)
    assert not score(case, case.noisy_labels(0.2, draw))[0].cue_found_


def test_flips_between_particular_classes():
    case = gaussian(0, rows=3000, columns=40, shares=(0.25,) * 4, core=4, cue=0)
    truth = case.truth.target
    flipped = (np.random.default_rng(0).random(len(truth)) < 0.3) & (truth == 2)
    model, _ = score(case, np.where(flipped, 3, truth))
    assert model.flip_rates_ == pytest.approx([0, 0, 0.3, 0], abs=0.07)


def test_row_attributes_recover_the_truth():
    case = gaussian(2, columns=40, shares=(0.7, 0.3))
    truth = case.truth
    model, _ = score(case, case.noisy_labels(0.1, 2))
    assert (model.posterior_.argmax(axis=1) == truth.target).mean() > 0.97
    assert (model.cue_ == truth.attribute).mean() > 0.98
    np.testing.assert_allclose(model.posterior_.sum(axis=1), 1)
    # Unweighted, the groups hold 67%, 3%, 2% and 28% of the rows.
    mass = np.bincount(truth.group, model.weights_) / len(truth.group)
    assert mass.min() > 0.12


def test_units_of_columns_and_names_of_classes_do_not_matter():
    case = gaussian(0, rows=1000, columns=10)
    labels, units = case.noisy_labels(0.1, 0), 10.0 ** np.arange(-4, 6)
    plain = RobustClassifier(random_state=0).fit(case.X, labels)
    other = RobustClassifier(random_state=0).fit(
        case.X * units + 7, np.array(["cat", "dog"])[labels]
    )
    same = (other.predict(case.held_out * units + 7) == "dog") == plain.predict(case.held_out)
    assert same.mean() > 0.99


def test_same_seed_same_model():
    case = gaussian(0, rows=500, columns=10)
    first, second = (score(case, case.noisy_labels(0.2, 0))[0] for _ in range(2))
    np.testing.assert_array_equal(first.coef_, second.coef_)


def test_works_in_a_pipeline_on_a_data_frame():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model = make_pipeline(
        StandardScaler().set_output(transform="pandas"), RobustClassifier(random_state=0)
    )
    assert cross_val_score(model, X, y, cv=2).min() > 0.93


@pytest.mark.parametrize("scale", [0, 1], ids=["constant", "random"])
def test_useless_features_give_no_cue_and_no_confidence(scale):
    rng = np.random.default_rng(0)
    X, y = scale * rng.standard_normal((500, 5)), rng.integers(2, size=500)
    with pytest.warns(UserWarning, match="do not predict the label"):
        model = RobustClassifier(random_state=0).fit(X, y)
    assert not model.cue_found_
    assert np.abs(model.predict_proba(X) - 0.5).mean() < 0.2


def test_few_rows_warn_and_fit_plainly():
    case = gaussian(0, rows=60, columns=4, cue=0)
    with pytest.warns(UserWarning, match="Too few rows"):
        model, worst = score(case, case.truth.target)
    assert worst > 0.8
    assert model.flip_rates_ == pytest.approx([0, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.zeros(200)}, "one class"),
        ({"y": np.linspace(0, 1, 200)}, "continuous"),
        ({"X": np.full((200, 2), np.nan)}, "NaN"),
        ({"verified": [5] * 200}, "row 0.*'5' is not among the classes"),
        ({"verified": np.arange(200) < 9}, "not a mask"),
        ({"sample_weight": [-1] * 200}, "at least zero"),
        ({"y": np.full((200, 2), np.nan)}, "No row has a label"),
        ({"sensitive_features": [0, 1]}, "each of 200 rows"),
        ({"sensitive_features": np.arange(200)}, "Bin a numeric attribute"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"X": np.ones((200, 2)), "y": np.arange(200) % 2}
    with pytest.raises(EndebiasError, match=message):
        RobustClassifier().fit(**good | change)


@pytest.mark.parametrize(("features", "floor"), [("resnet50", 0.78), ("dinov2", 0.85)])
def test_waterbirds_without_groups(real_data, features, floor):
    train, held_out = (
        np.load(real_data / f"waterbirds-{features}/{part}.npz") for part in ("train", "val")
    )
    worst = []
    for draw in range(3):  # The smallest groups have 133 rows, so one draw strays by 4 points.
        labels = flip_labels(train["y"], 2, 0.2, np.random.default_rng(draw))
        model = RobustClassifier(random_state=0).fit(train["X"], labels)
        right = pd.Series(model.predict(held_out["X"]) == held_out["y"])
        worst.append(right.groupby([held_out["y"], held_out["place"]]).mean().min())
    assert np.mean(worst) > floor
