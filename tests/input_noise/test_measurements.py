"""Regression calibration of a table's columns, against closed forms and published slopes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from endebias import EndebiasError, RegressionCalibration
from endebias.input_noise.noise import Additive


def draw(rows=20_000, seed=0):
    """x = 10 + z + [site is b] + N(0, 1), and each reading adds another N(0, 1)."""
    rng = np.random.default_rng(seed)
    z, site = rng.normal(size=rows), rng.choice(["a", "b", "c"], rows)
    trend = 10 + z + (site == "b")
    x = trend + rng.normal(size=rows)
    readings = {f"w{i}": x + rng.normal(size=rows) for i in (1, 2, 3)}
    return pd.DataFrame({"z": z, "site": site, "x": x, "trend": trend, **readings}), rng


def calibrated(frame, **claims):
    return RegressionCalibration("precise", **claims).fit_transform(frame)


def rms(gaps):
    return np.sqrt(np.mean(np.square(gaps)))


def test_a_reading_is_believed_as_far_as_its_known_error_allows():
    d, _ = draw()
    out = calibrated(d[["z", "w1", "site"]], errors={"w1": 1})
    assert rms(out.w1 - (d.trend + d.w1) / 2) < 0.03
    pd.testing.assert_frame_equal(out[["z", "site"]], d[["z", "site"]])


def test_more_readings_are_believed_more_and_an_offset_is_no_error():
    d, rng = draw()
    readings = d[["w1", "w2", "w3"]].mask(rng.random((len(d), 3)) < 0.4)
    count = readings.count(axis=1)
    best = d.trend + count / (count + 1) * (readings.mean(axis=1) - d.trend).fillna(0)
    frame = d[["z", "site"]].join(readings + np.array([-0.5, 0, 0.5]))
    model = RegressionCalibration("noisy", readings={"x": list(readings)})
    assert rms(model.fit_transform(frame).x - best) < 0.05
    assert model.errors_["x"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("errors", [(0.1, 1), (1, 0.1), (0.5, 1.5), (1, 0.5, 2)])
@pytest.mark.parametrize("share", [0.2, 1])
def test_readings_count_by_their_own_errors(errors, share, caplog):
    d, rng = draw(10_000)
    readings = pd.DataFrame({f"r{error}": rng.normal(d.x, error) for error in errors})
    readings.iloc[int(share * len(d)) :, 1:] = np.nan
    precision = readings.notna() / np.square(errors)
    best = (d.trend + (precision * readings).sum(axis=1)) / (1 + precision.sum(axis=1))
    out = calibrated(d[["z", "site"]].join(readings), readings={"x": list(readings)})
    assert rms(out.x - best) < 0.06
    assert LinearRegression().fit(out[["x"]], d.x).coef_ == pytest.approx(1, abs=0.03)
    assert "different errors" in caplog.text


def test_a_second_reading_of_only_the_high_values_shows_no_offset():
    d, _ = draw()
    frame = d[["z", "site", "w1"]].assign(w2=d.w2.where(d.w1 > d.w1.quantile(0.7)))
    best = (d.trend + frame[["w1", "w2"]].sum(axis=1)) / (2 + frame.w2.notna())
    assert rms(calibrated(frame, readings={"x": ["w1", "w2"]}).x - best) < 0.1


def test_a_larger_scale_does_not_pass_for_a_larger_error():
    d, _ = draw(2000)
    with pytest.raises(EndebiasError, match=r"times as fast. Are they in one unit"):
        calibrated(d[["w1"]].assign(w2=3 * d.w2 - 2 * d.w2.mean()), readings={"x": ["w1", "w2"]})


def test_several_noisy_columns_are_calibrated_together_as_the_linear_estimator_does():
    d, _ = draw(5000)
    frame = d[["w1", "w2", "z"]].assign(w2=1e6 * (d.w2 + 3 * d.w3 - 2 * d.x))
    expected = Additive(variance=[1, 4e12, 0]).calibrate(frame.to_numpy()[None]).expected[0]
    out = calibrated(frame, errors={"w1": 1, "w2": 2e6})
    np.testing.assert_allclose(out[list(frame)], expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("kind", ["classical", "other unit", "biased site", "berkson"])
def test_precise_rows_show_any_linear_error_even_if_high_readings_were_chosen(kind):
    d, rng = draw()
    reading, x, best = d.w1, d.x, (d.trend + d.w1) / 2
    if kind == "other unit":
        reading = 32 + 1.8 * d.w1
    elif kind == "biased site":
        reading = d.w1 + 2 * (d.site == "c")
    elif kind == "berkson":
        x, best = d.w1 + rng.normal(size=len(d)), d.w1
    chosen = rng.random(len(d)) < np.where(reading > reading.median(), 0.2, 0.05)
    out = calibrated(d[["z", "site"]].assign(w=reading, x=x[chosen]), precise={"x": "w"})
    assert rms((out.x - best)[~chosen]) < 0.07
    assert out.x[chosen].equals(x[chosen])
    assert list(out) == ["z", "site", "x"]


def test_a_few_precise_rows_suffice_among_more_columns():
    d, rng = draw(3000)
    idle = pd.DataFrame(rng.normal(size=(len(d), 80))).add_prefix("idle")
    frame = d[["z", "site", "w1"]].join(idle).assign(x=d.x[:60])
    out = calibrated(frame, precise={"x": ["w1"]})
    assert rms((out.x - (d.trend + d.w1) / 2)[60:]) < 0.3  # The reading itself is 0.71 away.


def test_a_regression_regains_its_slopes():
    d, rng = draw()
    y = 2 * d.x - d.z + rng.normal(size=len(d))
    frame = d[["z", "w1"]][d.site == "a"]
    model = make_pipeline(RegressionCalibration("precise", errors={"w1": 1}), LinearRegression())
    model = clone(model).fit(frame, y[frame.index])
    assert LinearRegression().fit(frame, y[frame.index]).coef_ == pytest.approx([0, 1], abs=0.1)
    assert model[-1].coef_ == pytest.approx([-1, 2], abs=0.1)
    assert rms(model.predict(d[["x", "z"]].rename(columns={"x": "W1"})) - y) < 1.02


def test_framingham(real_data):
    people = pd.read_csv(real_data / "framingham/framingham.csv")
    disease = people.pop("disease")

    def slope(inputs):
        return LogisticRegression(C=1e9, tol=1e-9).fit(inputs, disease).coef_[0, 1]

    naive = people[["smoking"]].assign(sbp=(people.sbp1 + people.sbp2) / 2)
    assert slope(naive) == pytest.approx(1.664, abs=0.001)
    corrected = calibrated(people, readings={"sbp": ["sbp1", "sbp2"]})
    assert slope(corrected) == pytest.approx(1.912, abs=0.002)


def test_precise_values_pass_through_and_readings_fill_their_gaps(caplog):
    d, _ = draw(2000)
    d.index = d.index[::-1]
    model = RegressionCalibration("precise", readings={"x": ["w1", "w2"]})
    training = model.fit_transform(d[["z", "w1", "w2"]])
    pd.testing.assert_frame_equal(model.transform(d[["x", "z"]]), d[["z", "x"]])
    assert not caplog.text
    partly = model.transform(d.assign(x=d.x.where(d.z > 0)))
    np.testing.assert_allclose(partly.x, d.x.where(d.z > 0, training.x))
    assert f"'x' lacks {(d.z <= 0).sum():,} precise values" in caplog.text
    with pytest.raises(EndebiasError, match="expects precise values in 'x'"):
        model.transform(d[["z", "w1", "w2"]])


def test_a_model_for_noisy_readings_never_sees_a_precise_value(caplog):
    d, _ = draw(2000)
    frame = d[["z", "w1", "w2"]].assign(x=d.x[:300])
    model = RegressionCalibration("noisy", precise={"x": ["w1", "w2"]})
    pd.testing.assert_frame_equal(model.fit_transform(frame), model.transform(frame.iloc[:, :3]))
    assert model.transform(frame[["z", "w1"]]).x.std() < model.transform(frame).x.std()
    assert "lacks 'w2'" in caplog.text
    with pytest.raises(EndebiasError, match="expects noisy readings in 'w1', 'w2'"):
        model.transform(d[["z", "x"]])


@pytest.mark.parametrize("predict_from", ["precise", "noisy"])
@pytest.mark.parametrize("given", ["precise", "noisy"])
def test_the_wrong_kind_under_the_right_name_is_noticed(predict_from, given, caplog):
    training, new = draw(2000)[0], draw(300, seed=1)[0]
    model = RegressionCalibration(predict_from, errors={"w1": 1}).fit(training[["z", "site", "w1"]])
    model.transform(new.assign(w1=new.x) if given == "precise" else new)
    assert (f"scatters like {given}" in caplog.text) == (given != predict_from)


def test_a_wild_reading_does_not_pass_for_a_large_error(caplog):
    d, _ = draw(2000)
    d.loc[5, "w2"] = 99_999
    model = RegressionCalibration("noisy", readings={"x": ["w1", "w2"]}).fit(d[["w1", "w2"]])
    assert model.errors_["x"] == pytest.approx(1, abs=0.06)
    assert caplog.text.count("far from all others") == 1


@pytest.mark.parametrize("seed", range(10))
def test_a_true_claim_that_leaves_no_signal_is_cautioned_but_not_refused(seed, caplog):
    d, _ = draw(300, seed)
    out = calibrated(d[["x", "w1"]], errors={"w1": 1})
    assert "the correction is unstable" in caplog.text
    assert rms(out.w1 - d.x) < 0.3


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"errors": {"w1": 2}}, r"as large as the column's whole standard deviation, 1\.[78]"),
        ({"errors": {"w1": 1.5}}, "predict 'w1' more closely than an error of 1.5"),
        ({"errors": {"w2": 0.5}}, "computed from it"),
        ({"errors": {"w2": 0.5, "twice": 1}}, "computed from it"),
        ({"errors": {"w1": -1}}, "above 0"),
        ({"errors": {"w1": np.nan}}, "above 0"),
        ({"errors": {"w1": "1"}}, "above 0"),
        ({"errors": [1]}, "must be a dict"),
        ({"errors": {"ww1": 1}}, "Did you mean 'w1'"),
        ({"errors": {"site": 1}}, "not a usable number"),
        ({"errors": {"empty": 1}}, "empty or constant"),
        ({"errors": {"w1": 1, "W1": 1}}, "named twice"),
        ({"errors": {"w1": 1}, "readings": {"x": ["w1", "w2"]}}, "named twice"),
        ({"readings": {"x": ["w1"]}}, "One reading"),
        ({"readings": {"z": ["w1", "w2"]}}, "already has a column 'z'"),
        ({"readings": {"x": ["w1", "twice"]}}, "in one unit"),
        ({"readings": {"x": ["w2", "copy"]}}, "a copy"),
        ({"readings": {"x": ["w1", "few"]}}, "needs 20 rows with two or more"),
        (
            {"precise": {"few": "w1"}},
            "needs 21 rows with both 'few' and a reading of it, and has 9",
        ),
        ({"precise": {"w1": "w1"}}, "named twice"),
        ({"precise": {"w1": []}}, "a column of readings"),
        ({}, "Describe an error"),
        ({"errors": {"w1": 1}, "predict_from": None}, "'precise' or 'noisy'"),
    ],
)
def test_impossible_claims_are_refused(claims, cause):
    d, _ = draw(1000)
    frame = d[["z", "site", "w1", "w2"]].assign(twice=2 * d.w2, copy=d.w2, few=d.x[:9], empty=None)
    with pytest.raises(EndebiasError, match=cause):
        RegressionCalibration(**{"predict_from": "precise"} | claims).fit(frame)
