"""Files, frames and arrays meet the same guards, and their labels the same cleaning."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from endebias import (
    ENDClassifier,
    EndebiasError,
    ENDRegressor,
    RobustClassifier,
    audit,
    training_targets,
)
from endebias.data.from_python import labelled

ROWS, NAMES = 300, np.array(["no", "yes"])
RNG = np.random.default_rng(0)
TRUTH = RNG.integers(2, size=ROWS)
Y = np.where(RNG.random(ROWS) < 0.1, 1 - TRUTH, TRUTH)
FRAME = pd.DataFrame(
    {
        "score": RNG.normal(50 + 40 * TRUTH, 10).round(2),
        "age": RNG.integers(20, 70, ROWS),
        "debt": RNG.normal(size=ROWS).round(3),
    }
)
REGION = RNG.choice(["north", "south"], ROWS)
SHUFFLE = RNG.permutation(ROWS)


def plain(**options):
    return RobustClassifier(random_state=0, cue="off", **options)


def named(dataset, codes):
    return np.array([*dataset.classes.tolist(), None], object)[codes].tolist()


def troubled():
    """With a wild value, a row counter, a constant and a leak."""
    frame = FRAME.assign(counter=np.arange(ROWS), plan=3, closed=Y)
    frame.loc[7, "score"] = -999_999
    return frame


@pytest.mark.parametrize("mixed", [False, True], ids=["numbers", "mixed"])
@pytest.mark.parametrize("method", ["robust", "plain"])
def test_a_frame_gives_the_model_and_the_notices_of_its_file(mixed, method, cli, caplog):
    X, y = troubled(), pd.Series(NAMES[Y], name="y", dtype=object)
    X = X.assign(region=np.where(X.index == 9, "North", REGION)) if mixed else X
    y[[3, 4, 5]] = [y[3].upper(), "", "N/A"]
    new = X.assign(debt=X.debt * 100)
    X.assign(y=y).to_csv("data.csv", index=False)
    new.to_csv("new.csv", index=False)
    options = ["--learner=linear", "--cue=off"] if method == "robust" else []
    said = cli(f"fit data.csv --target y --method {method} --out model", *options)
    notes = said.err + cli("predict model new.csv --out p.csv").err
    left_out = "; ".join(line for line in said.out.splitlines() if line.startswith("Left out"))

    caplog.clear()
    model = plain() if method == "robust" else ENDClassifier(tau=None)
    found = model.fit(X, y).predict_proba(new)
    np.testing.assert_allclose(found, pd.read_csv("p.csv")[["p_no", "p_yes"]], atol=1e-4)
    assert model.classes_.tolist() == ["no", "yes"]

    def placeless(text):  # A file has lines where a frame has rows.
        return re.sub(r"(line|row) [\d, ]+", "", text.removeprefix("Note: "))

    assert len(caplog.messages) == 6 + mixed
    assert set(map(placeless, caplog.messages)) <= {left_out, *map(placeless, notes.splitlines())}


def test_an_array_gives_the_model_of_its_npz_file(cli, caplog):
    X = troubled().to_numpy("f4")
    np.savez("data.npz", X=X, y=Y)
    said = cli("fit data.npz --learner linear --cue off --out model").err
    cli("predict model data.npz --out p.csv")
    caplog.clear()
    found = plain().fit(X, Y).predict_proba(X)
    np.testing.assert_allclose(found, pd.read_csv("p.csv")[["p_0", "p_1"]], atol=1e-4)
    left_out, leak = caplog.messages[1:]
    assert left_out == "Left out (identifier): 'column 3'; Left out (constant): 'column 4'"
    assert caplog.messages[0] in said and leak in said and "'column 5' gives the label" in leak
    assert X[7, 0] == -999_999


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_a_wild_value_costs_nothing_and_coefficients_are_in_the_users_units(form, caplog):
    wild, clean = (form(f.drop(columns="closed")) for f in (troubled(), troubled().assign(**FRAME)))
    model = plain().fit(wild, Y)
    assert model.score(clean, TRUTH) > 0.95
    scores = np.asarray(clean) @ model.coef_[0] + model.intercept_
    np.testing.assert_allclose(model.decision_function(clean), scores, atol=1e-9)
    assert model.coef_[0, 3:] == pytest.approx([0, 0], abs=1e-9)
    assert "training range" not in caplog.text
    model.predict(clean * [1, 12, 1, 1, 1])
    assert "Has its unit changed?" in caplog.text


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_frame_of_numbers_is_later_read_by_name_or_as_an_array():
    X = FRAME.assign(flag=REGION == "north")
    model = plain().fit(X, Y)
    for later in (X.iloc[:, ::-1], X.to_numpy(float), X.astype(float)):
        np.testing.assert_array_equal(model.predict_proba(later), model.predict_proba(X))
    assert model.coef_.shape == (1, 4) and model.feature_names_in_.tolist() == list(X)


def test_an_embedding_is_left_as_it_is_and_is_not_plain():
    wide = np.random.default_rng(0).normal(size=(50, 300)) * np.linspace(0.1, 1, 300)
    for X in (wide, pd.DataFrame(wide)):
        encoded = plain()._dataset(X, Y[:50])
        np.testing.assert_array_equal(encoded.X, wide)
        assert not encoded.tabular.any()
    beside = plain()._dataset(pd.DataFrame(wide).add_prefix("e").assign(region=REGION[:50]), Y[:50])
    assert beside.tabular.tolist() == [False] * 300 + [True] * 2
    assert np.ptp(np.log(beside.X[:, :300].std(axis=0))) > 2
    assert plain()._dataset(FRAME.to_numpy(), Y).tabular.all()


def test_a_leak_is_named_by_every_way_in(caplog):
    X, chances = FRAME.assign(closed=NAMES[Y]), np.eye(2)[TRUTH] * 0.8 + 0.1
    audit(X, Y, estimator="linear", cue="off")
    audit(X, Y, probabilities=chances)
    training_targets(X, Y, cue="off")
    assert caplog.text.count("'closed' gives the label away") == 3


def test_labels_checks_and_attributes_are_cleaned():
    y = pd.DataFrame({"a": [" yes", " yes", "no", "", "?"], "b": ["YES", "", "no", None, "n/a"]})
    known = {"verified": ["Yes", "", None, "NO", "n/a"], "sensitive_features": [*"aa", "", *"bb"]}
    dataset = labelled(np.ones((5, 1)), y, **known)
    assert named(dataset, dataset.votes) == [
        [" yes", " yes"],
        [" yes", None],
        ["no", "no"],
        ["no", None],
    ]
    assert named(dataset, dataset.checked) == [" yes", None, None, "no"]
    codes, names = dataset.attribute_codes()
    assert codes.tolist() == [0, 0, -1, 1] and names == ["a", "b"]
    with pytest.raises(EndebiasError, match="holds several labels"):
        labelled(np.ones((3, 1)), ["cat", "dog", "cat;dog"])


@pytest.mark.parametrize(
    ("y", "kept"),
    [
        ([1, None, 0], [1, 0]),
        (pd.Series([1, None, 0], dtype="Int64"), [1, 0]),
        ([True, None, False], [True, False]),
        (["a", np.nan, "b"], ["a", "b"]),
        (["null", "yes", "no"], ["yes", "no"]),
        (pd.Categorical(["null", "", "no"]), ["null", "no"]),
    ],
)
def test_labels_keep_their_type_when_gaps_are_left_out(y, kept):
    dataset = labelled(np.ones((3, 1)), y)
    found = named(dataset, dataset.y)
    assert found == kept and type(found[0]) is type(kept[0])


def test_a_row_without_a_label_keeps_its_line():
    y, labelled = np.where(np.arange(ROWS) < 5, None, NAMES[Y]), slice(5, None)
    whole, part = (audit(FRAME[r], y[r], estimator="linear") for r in (slice(None), labelled))
    assert whole.rows.verdict[:5].isna().all() and whole.rows.row.tolist() == list(range(ROWS))
    assert whole.rows.verdict[labelled].tolist() == part.rows.verdict.tolist()
    assert whole.to_check(9).index.equals(part.to_check(9).index)
    weights = training_targets(FRAME, y, cue="off").weights
    assert (weights == 0).tolist() == pd.isna(y).tolist()


def test_end_takes_a_frame_with_categories_and_its_layers_read_the_users_numbers():
    amounts = np.where(FRAME.index == 0, "", (3 * FRAME.score).map("${:.2f}".format))
    model = ENDRegressor(tau=None, hidden=()).fit(FRAME, amounts)
    ((weights, biases),) = model.layers_
    np.testing.assert_allclose(FRAME @ weights[0] + biases[0], model.predict(FRAME), atol=1e-3)
    mixed = FRAME.assign(region=REGION)
    assert ENDClassifier(tau=None).fit(mixed, Y).score(mixed, TRUTH) > 0.9


ARGUMENTS = ("y", "verified", "sensitive_features", "sample_weight")


@pytest.mark.parametrize("name", ARGUMENTS)
@pytest.mark.parametrize("default", [False, True])
def test_an_argument_in_another_order_is_matched_or_refused(name, default):
    index = np.arange(ROWS) if default else np.arange(ROWS) + 1000
    X = FRAME.set_axis(index).iloc[SHUFFLE]
    given = {key: pd.Series(Y + 1, index) for key in ARGUMENTS}
    ordered = {key: values.iloc[SHUFFLE] for key, values in given.items()}
    if default:
        with pytest.raises(EndebiasError, match=f"The index of {name} differs"):
            labelled(X, **ordered | {name: given[name]})
    else:
        dataset = labelled(X, **ordered | {name: given[name]})
        for found in (
            dataset.y + 1,
            dataset.checked + 1,
            dataset.attribute.codes + 1,
            dataset.weights,
        ):
            assert found.ravel().tolist() == (Y + 1)[SHUFFLE].tolist()


def test_other_indexes_are_never_read_in_silence(caplog):
    X, y = np.ones((3, 1)), pd.Series([0, 1, 1], [*"abc"])
    assert labelled(X, y, verified=y[::-1]).checked.tolist() == [0, 1, 1]
    assert labelled(pd.DataFrame(X), y).y.ravel().tolist() == [0, 1, 1]
    assert "y has another index than X, so it was read by position" in caplog.text
    for index in ("aab", "bcd"):
        with pytest.raises(EndebiasError, match="unclear which value is whose"):
            labelled(pd.DataFrame(X, index=[*index]), y)


def test_probabilities_are_matched_by_their_index():
    X = FRAME.set_axis(FRAME.index + 1000)
    chances = pd.DataFrame(np.eye(2)[TRUTH] * 0.8 + 0.1, X.index)
    first, second = (audit(X, Y, probabilities=p).rows for p in (chances, chances.iloc[SHUFFLE]))
    pd.testing.assert_frame_equal(first, second)
    with pytest.raises(EndebiasError, match="The index of probabilities"):
        audit(FRAME.iloc[SHUFFLE], Y[SHUFFLE], probabilities=chances.reset_index(drop=True))


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_weight_zero_is_the_same_as_dropping_the_row(form):
    kept = np.arange(ROWS) >= 20
    X = FRAME.assign(score=FRAME.score.where(kept, -1e9), debt=FRAME.debt.where(kept))
    y, groups = np.where(kept, Y, 2), np.where(kept, REGION, "west")
    weighed = plain().fit(form(X), y, groups, sample_weight=kept)
    dropped = plain().fit(form(X[kept]), y[kept], groups[kept])
    for name in ("classes_", "coef_", "flip_rates_", "group_flip_rates_"):
        np.testing.assert_array_equal(getattr(weighed, name), getattr(dropped, name))
    for name in ("posterior_", "weights_", "cue_", "rarity_"):
        np.testing.assert_array_equal(getattr(weighed, name)[kept], getattr(dropped, name))
    assert not weighed.weights_[~kept].any()


@pytest.mark.parametrize("pick", [[0], ["score"]])
def test_an_own_pipeline_gets_the_users_frame(pick):
    X = FRAME.assign(region=REGION).set_axis(SHUFFLE)
    own = make_pipeline(make_column_transformer(("passthrough", pick)), LogisticRegression())
    model = plain(estimator=own).fit(X, Y)
    assert model.score(X, TRUTH) == model.score(X.iloc[:, ::-1], TRUTH) > 0.95


def test_an_own_estimator_that_cannot_read_the_frame_gets_features(caplog):
    X = FRAME.assign(region=REGION)
    assert plain(estimator=LogisticRegression()).fit(X, Y).score(X, TRUTH) > 0.95
    assert "LogisticRegression cannot read X as it is" in caplog.text
    picky = make_pipeline(make_column_transformer(("passthrough", [3])), LogisticRegression())
    with pytest.raises(EndebiasError, match="could not convert"):
        plain(estimator=picky).fit(X, Y)


def test_an_own_pipeline_gets_the_users_texts():
    texts = [f"{NAMES[t]} {region}" for t, region in zip(TRUTH, REGION, strict=True)]
    own = make_pipeline(CountVectorizer(), LogisticRegression())
    assert plain(estimator=own).fit(texts, Y).score(texts, TRUTH) == 1


@pytest.mark.parametrize(("gap", "form"), [(None, list), (np.nan, tuple), (pd.NA, pd.Series)])
def test_the_first_text_may_be_missing(gap, form):
    texts = form([gap, *NAMES[TRUTH[1:]].tolist()])
    assert plain().fit(texts, Y).score(texts, TRUTH) > 0.99


def test_a_flag_is_not_taken_for_checked_classes():
    with pytest.raises(EndebiasError, match="unrelated to the labels"):
        labelled(FRAME, Y, verified=(REGION == "north").astype(int))


def test_a_score_reads_labels_as_fit_does():
    model, y = ENDClassifier(tau=None).fit(FRAME, NAMES[Y]), np.char.upper(NAMES[TRUTH])
    right = model.predict(FRAME) == NAMES[TRUTH]
    assert model.score(FRAME, np.where(FRAME.index < 9, "", y)) == right[9:].mean() > 0.9


def test_a_lone_counter_is_still_learnt_from():
    days = pd.DataFrame({"day": range(ROWS)})
    assert plain().fit(days, days.day > 99).score(days, days.day > 99) > 0.95


def test_checks_may_be_numbers_where_labels_are_text():
    dataset = labelled(np.ones((2, 1)), ["0", "1"], verified=[1, np.nan])
    assert named(dataset, dataset.checked) == ["1", None]


def test_a_check_may_name_a_class_that_no_label_has():
    checks = np.where(
        np.arange(ROWS) < 30, np.array(["no", "yes", "later"])[np.arange(ROWS) % 3], None
    )
    dataset = labelled(FRAME, NAMES[Y], verified=checks)
    assert dataset.class_names == ["later", "no", "yes"]
    assert named(dataset, dataset.checked) == checks.tolist()
    assert named(dataset, dataset.y) == NAMES[Y].tolist()


@pytest.mark.parametrize("slip", ["yse", "ye", "y", "noo"])
def test_a_misspelt_check_is_refused(slip):
    with pytest.raises(EndebiasError, match="Did you mean"):
        labelled(FRAME[:3], ["no", "yes", "no"], verified=["no", slip, None])


def test_true_checks_of_each_label_are_not_called_a_flag(caplog):
    truth, checks = np.arange(ROWS) % 10 == 0, np.full(ROWS, np.nan)
    labels = truth ^ (np.random.default_rng(0).random(ROWS) < 0.4)
    checks[:100] = truth[:100]
    assert labelled(FRAME, labels.astype(int), verified=checks).is_checked.sum() == 100
    assert not caplog.text
