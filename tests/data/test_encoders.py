"""Each kind of column, as the learners get it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer

from endebias import EndebiasError, RobustClassifier
from endebias.data.columns.scaling import Scaling
from endebias.data.columns.terms import Terms
from endebias.data.formats.frames import frame_table
from endebias.data.from_file import Source

ROWS, RNG = 400, np.random.default_rng(0)
Y = np.arange(ROWS) % 2
DAYS = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(RNG.integers(900, size=ROWS), "D"))


def dataset(X):
    return RobustClassifier()._dataset(X, Y)


def test_categories_keep_every_value_and_trees_get_codes_and_gaps():
    shops, debt = np.arange(ROWS) % 150, np.where(Y, np.nan, RNG.normal(size=ROWS))
    found = dataset(pd.DataFrame({"debt": debt, "shop": [f"s{k}" for k in shops]})).features
    assert (
        found.categorical == (1,) and np.isnan(found.for_trees[:, 0]).tolist() == (Y == 1).tolist()
    )
    for block in (found.for_trees[:, 1:], np.hstack([found.X[:, 2:], found.words.toarray()])):
        assert len(np.unique(block, axis=0)) == 150 == len(np.unique(np.c_[block, shops], axis=0))


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
)
def test_a_date_gives_its_time_and_parts_in_any_spelling(spelling):
    time, *parts = dataset(DAYS.dt.strftime(spelling).to_frame("day")).features.for_trees.T
    expected = [
        DAYS.dt.month - 1,
        DAYS.dt.day_of_week,
        DAYS.dt.day - 1,
        DAYS.dt.hour,
        DAYS.dt.day_of_year - 1,
    ]
    np.testing.assert_array_equal(parts, expected)
    assert np.corrcoef(time, DAYS.astype("int64"))[0, 1] == pytest.approx(1)


def test_the_hour_is_the_local_one():
    times = pd.Series(["2024-03-01T23:30:00+02:00", "2024-07-01 06:00:00Z"] * (ROWS // 2))
    assert dataset(times.to_frame("at")).features.for_trees[:2, 4].tolist() == [23.5, 6]


def test_a_day_and_month_that_could_swap_are_never_guessed():
    unclear = pd.DataFrame(
        {"day": ["01/02/2022", "03/04/2022"] * (ROWS // 2), "x": RNG.random(ROWS)}
    )
    assert "either way round" in dataset(unclear).roles.left_out["day"]
    (iso,), (british,) = (
        dataset(DAYS.dt.strftime(each).to_frame("day")).roles.inputs for each in ("%F", "%d/%m/%Y")
    )
    assert british.read(frame_table(unclear))[0] == pd.Timestamp("2022-02-01").timestamp()
    with pytest.raises(EndebiasError, match="its day or its month first"):
        iso.read(frame_table(unclear))


def test_terms_are_scikit_learns_tf_idf():
    texts = [f"{a} {b} {a}" for a in ("red", "blue", "green") for b in ("cat", "dog")]
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    found = Terms.learn(texts, "char_wb", 1000)(["red dig", ""])
    np.testing.assert_allclose(
        found.toarray(), expected.fit(texts).transform(["red dig", ""]).toarray(), 1e-5
    )


def test_titles_get_ngrams_but_names_and_codes_are_left_out():
    endings = ["".join(RNG.choice([*"abcdefghijklmnop"], 2)) for _ in range(ROWS)]
    titles = [f"{'nurse' if y else 'driver'} {end}" for y, end in zip(Y, endings, strict=True)]
    names = ["".join(RNG.choice([*"abcdefghijklmnop"], 9)) for _ in range(ROWS)]
    X = pd.DataFrame(
        {"title": titles, "name": names, "code": [f"A{k // 1.2}" for k in range(ROWS)]}
    )
    assert set(dataset(X).roles.left_out) == {"name", "code"}
    model = RobustClassifier(random_state=0).fit(X, Y)
    assert model.predict(pd.DataFrame({"title": ["head nurses", "bus-driver"]})).tolist() == [1, 0]


@pytest.mark.parametrize("width", [40, 300])
def test_an_embedding_is_one_in_every_form(width, tmp_path):
    values = RNG.normal(size=(ROWS, width)) * np.linspace(1, 1.2, width)
    frame = pd.DataFrame(values).add_prefix("e")
    pd.DataFrame({"e": values.tolist(), "y": Y}).to_parquet(tmp_path / "d.parquet")
    in_file = Source(tmp_path / "d.parquet", target="y").read()
    for found in (*map(dataset, (values, frame, pd.DataFrame({"e": list(values)}))), in_file):
        assert not found.tabular.any()
        np.testing.assert_allclose(
            Scaling.by_kind(found.X).apply(found.X),
            (values - values.mean(0)) / values.std(),
            atol=0.02,
        )
    model = RobustClassifier(random_state=0, cue="off").fit(frame, Y)
    np.testing.assert_array_equal(
        model.predict_proba(frame.iloc[:, ::-1]), model.predict_proba(frame)
    )


def test_principal_components_keep_their_sizes_and_a_wide_table_is_a_table():
    components = PCA(40).fit_transform(RNG.normal(size=(ROWS, 60)) / np.arange(1, 61))
    for X in (
        components,
        pd.DataFrame(components).add_prefix("pc").assign(town=["a", "b"] * (ROWS // 2)),
    ):
        found = dataset(X)
        sizes = Scaling.by_kind(found.X).apply(found.X).std(axis=0)[:40]
        np.testing.assert_allclose(
            sizes / sizes[0], components.std(axis=0) / components[:, 0].std(), 1e-3
        )
        assert not found.tabular[:40].any()
    assert dataset(RNG.normal(5, 1, (ROWS, 250)) * 10.0 ** RNG.integers(5, size=250)).tabular.all()


def test_a_column_that_differs_between_an_items_lines_is_no_input(tmp_path):
    items = pd.DataFrame({"item": range(ROWS), "x": RNG.random(ROWS), "y": Y})
    lines = pd.concat([items.assign(who=who, seconds=RNG.random(ROWS)) for who in "ab"])
    lines.to_csv(tmp_path / "d.csv", index=False)
    roles = Source(tmp_path / "d.csv", target="y", annotator="who", identifier="item").read().roles
    assert [column.name for column in roles.inputs] == ["x"] and list(roles.left_out) == ["seconds"]
