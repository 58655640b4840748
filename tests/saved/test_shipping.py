"""Saving from Python, loading, one row at a time, thresholds and reasons."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import endebias
from endebias import (
    ENDClassifier,
    EndebiasError,
    InputNoiseClassifier,
    RegressionCalibration,
    RobustClassifier,
    RobustRegressor,
)

ROWS, RNG = 600, np.random.default_rng(0)
ROLES = [f"{rank} {job}" for rank in ("senior", "junior") for job in ("nurse", "driver")]
X = pd.DataFrame(
    {
        "income": RNG.normal(50, 10, ROWS).round(1),
        "debt": np.where(RNG.random(ROWS) < 0.2, np.nan, RNG.normal(size=ROWS).round(2)),
        "shop": RNG.choice([f"shop{k}" for k in range(130)], ROWS),
        "day": (
            pd.Timestamp("2023-01-01") + pd.to_timedelta(RNG.integers(700, size=ROWS), "D")
        ).astype(str),
        "job": [
            f"{RNG.choice(ROLES)}{''.join(RNG.choice([*'abcdefghijklmnop'], 2))}"
            for _ in range(ROWS)
        ],
    }
)
SCORE = (
    (X.income - 50) / 5 + 2 * X.debt.isna() + X.job.str.contains("nurse") + RNG.normal(size=ROWS)
)
TARGETS = {"two": SCORE > 1, "three": np.digitize(SCORE, [0, 2]) * 5, "quantity": 100 * SCORE}


def saved(model, tmp_path, **options):
    endebias.save(model, tmp_path / "model", **options)
    return endebias.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (RobustClassifier("trees", random_state=0), "two"),
        (RobustClassifier("trees", random_state=0), "three"),
        (RobustClassifier(random_state=0), "three"),
        (RobustRegressor("auto", random_state=0), "quantity"),
        (ENDClassifier(tau=None, epochs=3), "two"),
    ],
)
def test_a_loaded_model_answers_as_the_fitted_one_and_the_command_line_do(
    model, target, tmp_path, cli
):
    expected = model.fit(X, TARGETS[target]).predict(X)
    loaded = saved(model, tmp_path)
    X.to_csv("new.csv", index=False)
    cli("predict model new.csv --explain --out p.csv")
    written = pd.read_csv("p.csv")
    one_by_one = np.concatenate([loaded.predict(row) for row in X[:40].to_dict("records")])
    assert loaded.predict(X).dtype == expected.dtype
    for found in (loaded.predict(X.iloc[:, ::-1]), written.prediction, one_by_one):
        np.testing.assert_allclose(np.asarray(found, float), expected[: len(found)], atol=1e-2)

    parts = loaded.contributions(X)
    score = loaded.predict(X) if target == "quantity" else loaded.decision_function(X)
    np.testing.assert_allclose(parts.sum(axis=1), score.max(axis=1) if score.ndim == 2 else score)
    if not isinstance(model, ENDClassifier):  # Nothing is hidden in the base.
        bases = parts["(base)"].groupby(expected if target == "three" else 0 * parts.index)
        assert bases.std().max() < 1e-4 * parts.income.std()
    assert parts.drop(columns="(base)").std().idxmax() == "income"
    assert (
        written.reason_1.fillna("").str[:11].tolist()
        == loaded.explain(X).reason_1.str[:11].tolist()
    )
    assert written.reason_1[X.income.argmax()].startswith(f"income = {X.income.max():g} (+")


def test_a_linear_models_contributions_are_its_coefficients_times_the_centred_values(tmp_path):
    numbers = X[["income"]].assign(age=RNG.normal(40, 9, ROWS))
    for form in (numbers, numbers.to_numpy()):
        model = RobustClassifier(random_state=0).fit(form, TARGETS["two"])
        found = saved(model, tmp_path).contributions(form).iloc[:, :2]
        found = found[["income", "age"]] if form is numbers else found
        np.testing.assert_allclose(found, (numbers - numbers.mean()) * model.coef_, atol=1e-4)


def test_an_unusual_value_in_a_dict_is_read_as_in_a_frame(tmp_path, caplog):
    model = saved(RobustClassifier("trees", random_state=0).fit(X, TARGETS["two"]), tmp_path)
    row = {"income": "$61.50", "debt": None, "shop": "SHOP7 ", "day": "5 Mar 2031", "job": None}
    clean = pd.DataFrame([row | {"income": 61.5, "shop": "shop7", "day": "2031-03-05"}])
    np.testing.assert_allclose(model.predict_proba(row), model.predict_proba(clean), atol=1e-6)
    assert "'day' lies past the training period" in caplog.text
    with pytest.raises(EndebiasError, match="no column 'day'"):
        model.predict({"income": 3})


def test_noisy_measurements_and_input_noise_are_saved_too(tmp_path):
    readings = pd.DataFrame(X[["income"]].to_numpy() + RNG.normal(0, 5, (ROWS, 2)), columns=[*"ab"])
    calibration = RegressionCalibration("noisy", readings={"income": ["a", "b"]})
    for model in (
        make_pipeline(calibration, RobustClassifier(random_state=0)),
        InputNoiseClassifier("naive"),
    ):
        expected = model.fit(readings, TARGETS["two"]).predict_proba(readings)
        np.testing.assert_allclose(
            saved(model, tmp_path).predict_proba(readings), expected, atol=1e-5
        )


def test_an_own_estimator_is_refused_with_the_reason(tmp_path):
    own = RobustClassifier(LogisticRegression()).fit(X[["income"]], TARGETS["two"])
    for model in (own, LogisticRegression()):
        with pytest.raises(EndebiasError, match="pickle"):
            endebias.save(model, tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("option", ["--flag-share 0.1", "--cost-ratio 5"])
def test_with_a_saved_threshold_one_row_gets_its_answer_in_the_batch(option, cli):
    X[["income"]].assign(y=np.where(TARGETS["two"], "yes", "no")).to_csv("d.csv", index=False)
    cli(f"fit d.csv --target y --learner linear {option} --out model")
    cli("predict model d.csv --shares real --out p.csv")
    batch, model = pd.read_csv("p.csv"), endebias.load("model")
    assert [model.predict({"income": x})[0] for x in X.income] == batch.prediction.tolist()
    if "share" in option:
        assert (batch.prediction == "yes").mean() == pytest.approx(0.1, abs=0.02)
    else:
        assert (batch.prediction == "yes").tolist() == (batch.p_yes > 1 / 6).tolist()


def test_a_share_of_one_row_goes_by_the_held_out_rows(cli):
    X[["income"]].assign(y=np.where(TARGETS["two"], "yes", "no")).to_csv("d.csv", index=False)
    cli("fit d.csv --target y --learner linear --out model")
    for level, answer in ((0.97, "yes"), (0.8, "no")):
        X[["income"]].quantile([level]).to_csv("one.csv", index=False)
        cli("predict model one.csv --flag-share 0.1 --out p.csv")
        assert pd.read_csv("p.csv").prediction.tolist() == [answer]
