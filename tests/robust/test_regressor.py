import numpy as np
import pandas as pd
import pytest
from scipy import integrate, sparse, stats
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from endebias import EndebiasError, RobustRegressor, audit
from endebias.robust.quantities.skewed import Skewed
from endebias.robust.quantities.slips import extra_zero

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SLOPES = np.array([8.0, -5.0, 3.0])


def linear(seed=0, rows=600):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, 60 + X @ SLOPES + rng.normal(0, 2, rows), rng


def spoilt(seed=0, rows=600):
    X, y, rng = linear(seed, rows)
    wrong = rng.random(rows) < 0.1
    return X, np.where(wrong, 10 * y, y), y, wrong


SLIPS = {
    "10 times too large": lambda y, rng: 10 * y,
    "1000 times too small": lambda y, rng: y / 1000,
    "the wrong sign": lambda y, rng: -y,
    "2.2 times too large, like pounds for kilograms": lambda y, rng: 2.2046 * y,
    "a placeholder": lambda y, rng: rng.choice([999, -1], len(y)),
    "far too high": lambda y, rng: y + rng.uniform(40, 400, len(y)),
}


BEYOND_DOUBT = {"10 times too large", "1000 times too small", "a placeholder"}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_undone_if_it_is_beyond_doubt_and_otherwise_after_a_few_checks(name):
    X, truth, rng = linear()
    wrong = rng.random(len(X)) < 0.15
    y, picks = np.where(wrong, SLIPS[name](truth, rng), truth), None
    if name not in BEYOND_DOUBT:
        with pytest.warns(UserWarning, match="may be errors or may be real"):
            believing = RobustRegressor(random_state=0).fit(X, y)
        assert believing.predict(X).mean() == pytest.approx(y.mean())
        picks = audit(X, y, estimator="linear").to_check(12)
        picks = picks.assign(checked=truth[picks.row])
    model = RobustRegressor(random_state=0).fit(X, y, verified=picks)
    np.testing.assert_allclose([*model.coef_, model.intercept_], [*SLOPES, 60], atol=0.35)

    rows = audit(X, y, estimator="linear", verified=picks).rows
    assert ((rows.verdict == "mislabelled") == wrong).mean() > 0.995
    assert (rows.slip[wrong] == name).mean() > 0.85
    if "times" in name or "sign" in name:
        np.testing.assert_allclose(rows.suggested_label[wrong], truth[wrong], rtol=1e-3)
    assert 0.97 < pd.Series(truth).between(rows.plausible_low, rows.plausible_high).mean() < 1
    assert (rows.plausible_high - rows.plausible_low).median() < 1.3 * 2 * 2.576 * 2


TAILS = {
    "log-normal": lambda mean, rng: mean * rng.lognormal(0, 1.3, len(mean)),
    "gamma": lambda mean, rng: rng.gamma(0.5, mean),
    "Pareto": lambda mean, rng: mean * rng.pareto(2.5, len(mean)),
    "counts": lambda mean, rng: (
        rng.negative_binomial(1, 1 / (1 + mean)) * (rng.random(len(mean)) < 0.6)
    ),
    "losses": lambda mean, rng: 3 - mean * rng.lognormal(0, 1, len(mean)),
    "additive": lambda mean, rng: np.log(mean) + rng.lognormal(0, 1.2, len(mean)),
    "capped": lambda mean, rng: (mean * rng.lognormal(0, 0.6, len(mean))).clip(max=9.99),
    "rounded": lambda mean, rng: np.array([float(f"{v:.2g}") for v in 9 + rng.gamma(2, 5 * mean)]),
    "prices": lambda mean, rng: (mean * rng.lognormal(0, 0.8, len(mean))).round() * 100 + 99,
}


@pytest.mark.parametrize("name", TAILS)
def test_a_long_tail_is_no_error_and_keeps_its_mean(name):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1500, 2))
        y = TAILS[name](4 * np.exp(0.4 * X[:, 0]), rng)
        model = RobustRegressor(random_state=0).fit(X, y)
        assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.03)
        assert (model.p_mislabelled_ > 0.5).mean() < 0.003


def test_an_extra_zero_is_told_from_a_long_tail_of_counts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2))
    truth = TAILS["counts"](4 * np.exp(0.4 * X[:, 0]), rng)
    y = np.where(rng.random(len(X)) < 0.1, 10 * truth, truth)
    assert RobustRegressor(random_state=0).fit(X, y).predict(X).mean() == pytest.approx(
        truth.mean(), rel=0.05
    )


@pytest.mark.parametrize("step", [5, 10, 100])
def test_rounding_is_not_taken_for_an_extra_zero(step):
    rng = np.random.default_rng(0)
    exact = rng.lognormal(5, 0.8, 2000).round() + 100
    assert (extra_zero(exact) != 1).all()
    rounded = rng.random(2000) < (0.3 if step == 10 else 0.6 * (exact > 300))
    assert (extra_zero(np.where(rounded, (exact / step).round() * step, exact)) == 1).all()


@pytest.mark.parametrize("rows", [600, 12_000])
def test_one_absurd_value_is_asked_about_and_one_check_settles_it(rows):
    X, truth, _ = linear(rows=rows)
    y = np.where(absurd := np.arange(rows) == 7, 3.3e12, truth)
    with pytest.warns(UserWarning, match="would settle it: 7"):
        RobustRegressor(random_state=0).fit(X, y)
    model = RobustRegressor(random_state=0).fit(X, y, verified=np.where(absurd, truth, np.nan))
    np.testing.assert_allclose(model.coef_, SLOPES, atol=0.3)


@pytest.mark.parametrize("digits", [0, 9])
def test_values_without_any_noise_are_all_right(digits):
    X = linear(rows=300)[0].round(digits)
    assert RobustRegressor(random_state=0).fit(X, 60 + X @ SLOPES).p_mislabelled_.max() < 0.1


def test_checks_replace_values_and_can_show_zero_to_be_a_placeholder():
    X, truth, rng = linear()
    y = np.where(lost := rng.random(len(X)) < 0.2, 0, truth)
    assert RobustRegressor(random_state=0).fit(X, y).intercept_ < 50
    model = RobustRegressor(random_state=0).fit(X, y, verified=[*truth[:40], *[None] * 560])
    assert model.intercept_ == pytest.approx(60, abs=0.3)
    np.testing.assert_allclose(model.p_mislabelled_, lost, atol=0.2)
    checked = model.held_out_.loc["checked"]
    assert checked.high["robust", "mse"] < 8 < checked.low["plain", "mse"]


def test_trusted_values_give_the_plain_model():
    X, y, *_ = spoilt()
    model = RobustRegressor(random_state=0, flips="none").fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean())
    assert not model.p_mislabelled_.any()
    scores = model.held_out_.loc["as given"]
    pd.testing.assert_frame_equal(scores.loc["plain"], scores.loc["robust"])


def test_a_rare_group_with_its_own_slope_weighs_more():
    X, y, _ = linear(rows=1500)
    rare = np.arange(1500) < 100
    y = y - 12 * X[:, 0] * rare
    alone, given = (RobustRegressor(random_state=0).fit(X, y, known) for known in (None, rare))
    errors = [((model.predict(X) - y)[rare] ** 2).mean() for model in (alone, given)]
    assert errors[1] < 0.6 * errors[0]


def test_a_person_is_held_out_whole():
    rng = np.random.default_rng(0)
    person = np.arange(120).repeat(5)
    X = rng.normal(size=(120, 4))[person] + rng.normal(0, 0.2, (600, 4))
    y = rng.normal(size=120)[person]  # Nothing carries over to new people.
    model = RobustRegressor(random_state=0, estimator=KNeighborsRegressor(3))
    with pytest.warns(UserWarning, match="do not predict"):
        model.fit(X, y, groups=person)
    assert model.held_out_.estimate["as given", "robust", "mse"] > y.var()


@pytest.mark.parametrize("estimator", ["auto", "trees", KNeighborsRegressor(10)], ids=str)
def test_other_learners_fit_a_curve_through_errors(estimator):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(-3, 3, 600)})
    mean = 5 + X.x**2
    y = (mean + rng.normal(0, 0.5, 600)) * np.where(rng.random(600) < 0.1, 100, 1)
    model = RobustRegressor(random_state=0, estimator=estimator).fit(X, y)
    assert ((model.predict(X) - mean) ** 2).mean() < 0.1
    assert not hasattr(model, "coef_")


def test_neither_the_order_of_rows_nor_the_unit_matters():
    X, y, *_ = spoilt()
    order, expected = (
        np.random.default_rng(1).permutation(600),
        RobustRegressor(random_state=0).fit(X, y).coef_,
    )
    np.testing.assert_allclose(
        RobustRegressor(random_state=0).fit(X[order], y[order]).coef_, expected, 1e-4
    )
    np.testing.assert_allclose(
        RobustRegressor(random_state=0).fit(X, y * 1e-9).coef_ * 1e9, expected, 1e-3
    )


def test_a_wide_sparse_matrix():
    X, y, truth, _ = spoilt(rows=300)
    X = sparse.hstack([X, sparse.random(300, 400, 0.005, random_state=0)]).tocsr()
    assert RobustRegressor(random_state=0).fit(X, y).score(X, truth) > 0.9


def test_few_rows_are_believed_but_for_placeholders():
    X, y, _ = linear(rows=30)
    y[:3] = -999
    with pytest.warns(UserWarning, match="Too few rows"):
        model = RobustRegressor(random_state=0).fit(X, y)
    np.testing.assert_allclose(model.coef_, SLOPES, atol=1.5)


def test_the_audit_names_where_errors_gather_and_keeps_the_index():
    X, truth, rng = linear(rows=900)
    frame = pd.DataFrame(X, columns=[*"abc"], index=np.arange(900) + 50)
    frame["site"] = rng.choice(["north", "south", "west"], 900)
    wrong = (frame.site == "west") & (rng.random(900) < 0.3)
    y = pd.Series(np.where(wrong, 10 * truth, truth), frame.index).mask(frame.index == 50)
    result = audit(frame, y, estimator="linear")
    assert result.groups.description[result.groups.kind == "noisy"].tolist() == ["site = west"]
    assert result.rows.index.equals(frame.index)
    assert pd.isna(result.rows.verdict[50])
    assert wrong[result.to_check(50).index[::2]].mean() > 0.9


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({"flips": "all"}, {}, "flips must be"),
        ({"estimator": "forest"}, {}, "scikit-learn regressor"),
        ({}, {"verified": np.arange(600) < 9}, "not a mask"),
        ({}, {"verified": (np.arange(600) < 9) * 1}, "not a mask"),
        ({}, {"verified": ["ok"] * 600}, "'ok' is not a usable number"),
    ],
)
def test_bad_arguments_are_named(settings, arguments, message):
    with pytest.raises(EndebiasError, match=message):
        RobustRegressor(**settings).fit(*linear()[:2], **arguments)


def test_the_density_is_one_and_holds_the_log_logistic():
    right = Skewed(2.0, 2.0, 1.0, 0.3, np.array([-1, 0.3, 0.2, 0.1, 0.2, 0.5, 1.5]))
    total = integrate.quad(lambda y: np.exp(right.log_density(np.array(y), np.array(3.0))), -9, 60)
    assert total[0] == pytest.approx(1, abs=1e-5)
    y, logarithmic = np.array([1.5, 2, 3]), right.at(np.array([-9.0, 0, 0, 0, 0, 0, 0]))
    expected = stats.fisk.logpdf(y, 2 * np.sqrt(2) / 0.3, scale=2)
    np.testing.assert_allclose(logarithmic.log_density(y, np.array(2.0)), expected, atol=0.005)


RANDOM_FOLDS = "Folds are dealt by row, so a weight is not the same as that many copies."


@parametrize_with_checks(
    [RobustRegressor()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": RANDOM_FOLDS
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
