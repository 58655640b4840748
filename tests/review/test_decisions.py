"""A decision lands on the row that it was made for, or is named, or the file is refused."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from endebias import EndebiasError
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.metrics.sample.checks import Ticket
from endebias.review.decisions.file import match_decisions
from endebias.review.decisions.keys import row_keys

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "amount": rng.normal(0, 3000, 30).round(2),
        "score": rng.normal(size=30),
        "count": np.where(rng.random(30) < 0.2, np.nan, rng.integers(-1, 4, 30)),
        "day": pd.date_range("2024-01-03", periods=30, freq="5D").strftime("%Y-%m-%d"),
        "code": [f"{n:05}" for n in rng.integers(0, 5, 30)],
        "member": rng.random(30) < 0.5,
        "town": rng.choice(["Köln", "New York", "-x"], 30),
        "y": np.tile(["no", "yes", "yes"], 10),
    }
)
WITH_ID = FRAME.assign(loan_id=[f"{n:04}" for n in range(30)])
DECIDED = [2, 3, 11, 12, 29]
OTHER = {"no": "yes", "yes": "no"}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(frame, name="data.csv", dialect=None, **options):
    if name.endswith(".jsonl"):
        frame.to_json(name, orient="records", lines=True, double_precision=15)
    else:
        kind = {"xlsx": "excel"}.get(suffix := name.split(".")[1], suffix)
        getattr(frame, f"to_{kind}")(name, **{"index": False} | options)
    return read_table(Path(name), ["y"], dialect or Dialect())


def review(table, rows=DECIDED, target="y", identifier=None, keep=False):
    """Writes the decisions as the page does, each against the label unless it is to `keep`."""
    labels = table.column(target).to_numpy()[rows]
    lines = pd.DataFrame({"row": rows, "label": labels})
    lines["checked"] = labels if keep else lines.label.map(OTHER)
    lines["key"] = row_keys(table, target, identifier)[rows]
    lines.to_csv("decisions.csv", index=False, encoding="utf-8-sig", quoting=1)
    return lines


def found(table, target="y", **options):
    return match_decisions(Path("decisions.csv"), table, target, **options).rows.tolist()


def as_excel_saves(frame, days):
    return frame.assign(
        amount=frame.amount.map("{:,.2f}".format),
        score=frame.score.map("{:.10g}".format),
        day=pd.to_datetime(frame.day).dt.strftime(days),
        member=frame.member.map({True: "TRUE", False: "FALSE"}),
        **{name: frame[name].astype(int) for name in ("code", "loan_id") if name in frame},
    )


RESAVED = {
    "US Excel": lambda f: table_of(as_excel_saves(f, "%m/%d/%Y"), encoding="utf-8-sig"),
    "British Excel": lambda f: table_of(as_excel_saves(f, "%d/%m/%Y"), lineterminator="\r\n"),
    "German Excel": lambda f: table_of(
        f.assign(day=pd.to_datetime(f.day).dt.strftime("%d.%m.%Y")),
        sep=";",
        decimal=",",
        encoding="cp1252",
    ),
    "workbook": lambda f: table_of(f.assign(day=pd.to_datetime(f.day)), "data.xlsx"),
    "parquet": lambda f: table_of(f.assign(day=pd.to_datetime(f.day)), "data.parquet"),
    "JSON lines": lambda f: table_of(f, "data.jsonl"),
    "pandas' index": lambda f: table_of(f.reset_index(drop=True), index=True, na_rep="NA"),
    "other columns first": lambda f: table_of(f.iloc[:, ::-1].rename(columns=str.upper)),
    "options": lambda f: table_of(f, dialect=Dialect("comma", missing=("-1", "Köln"))),
    "a column of notes": lambda f: table_of(f.assign(notes=[f"see {n}" for n in range(30)])),
}


@pytest.mark.parametrize("frame", [FRAME, WITH_ID], ids=["cells", "id"])
@pytest.mark.parametrize("form", RESAVED)
def test_decisions_follow_rows_that_are_shuffled_and_saved_again(form, frame, caplog):
    review(table_of(frame))
    shuffled = frame.sample(frac=1, random_state=0)
    assert shuffled.index[found(RESAVED[form](shuffled))].tolist() == DECIDED
    assert "decision" not in caplog.text


def test_keys_never_change():
    """Users' files hold them."""
    assert row_keys(table_of(WITH_ID), "y")[7] == "id:loan_id=0007"
    pair = pd.DataFrame({"a": [1.5, 1.5, 2], "b": ["x", "x", "2024-01-03"], "y": [0, 1, 0]})
    assert row_keys(table_of(pair), "y").tolist() == [
        "cells:e798a713c78bbf4d#1/2",
        "cells:e798a713c78bbf4d#2/2",
        "cells:66bfa3a0ad112e29",
    ]


def test_keys_do_not_depend_on_labels_or_options():
    keys = row_keys(table_of(FRAME), "y")
    other = table_of(FRAME.assign(y="no"), dialect=Dialect("comma", missing=("-1",)))
    assert (row_keys(other, "y") == keys).all()


def test_an_id_that_an_option_named_is_found_without_it():
    named = FRAME.assign(**{"a=b": [f"={n}" for n in range(30)]})
    review(table_of(named), identifier="a=b")
    assert found(table_of(named.assign(amount=0)[::-1])) == [29 - row for row in DECIDED]


def test_a_decisions_file_saved_in_excel_with_more_columns_and_open_lines():
    lines = review(table := table_of(WITH_ID)).assign(note="a; b", loan_id=DECIDED)
    lines.loc[0, "checked"] = ""
    lines[::-1].rename(columns=str.title).to_csv("decisions.csv", sep=";", index=False)
    assert found(table) == DECIDED[:0:-1]
    assert found(table, undecided=True) == DECIDED[::-1]


@pytest.mark.parametrize("frame", [FRAME, WITH_ID], ids=["cells", "id"])
def test_rows_that_are_gone_or_doubled_are_named(frame, caplog):
    keys = review(table_of(frame)).key
    later = pd.concat([frame.loc[[12]], frame.drop(3)])
    assert later.index[found(table_of(later))].tolist() == [2, 11, 29]
    gone, doubled = caplog.messages
    assert "1 decision whose row is gone" in gone
    assert keys[1] in gone
    assert "1 decision whose row is ambiguous" in doubled
    assert keys[3] in doubled


def test_a_changed_row_is_followed_only_by_its_id(caplog):
    for frame, rows in ((WITH_ID, DECIDED), (FRAME, DECIDED[1:])):
        review(table_of(frame))
        assert found(table_of(frame.assign(amount=frame.amount.mask(frame.index == 2, 1)))) == rows
    assert "line 2 (row '2'" in caplog.text


def test_decisions_for_other_data_are_refused():
    review(table_of(FRAME))
    with pytest.raises(EndebiasError, match="fits no row"):
        found(table_of(FRAME.assign(score=FRAME.score + 1)))


def test_ids_that_were_numbered_afresh_raise_a_doubt(caplog):
    review(table_of(WITH_ID))
    found(table_of(WITH_ID[::-1].assign(loan_id=WITH_ID.loan_id.to_numpy())))
    assert "check that the ids of data.csv mean the same rows" in caplog.text


def test_long_ids_are_not_confused():
    ids = FRAME.assign(amount=1, score=1, day="", person=[str(2**62 + n // 2) for n in range(30)])
    ids = ids[["person", "y"]].assign(part=np.arange(30) % 2)
    review(table_of(ids))
    assert found(table_of(ids[::-1])) == [29 - row for row in DECIDED]


@pytest.mark.parametrize("frame", [FRAME, WITH_ID, FRAME[["member", "y"]]])
def test_a_second_round_passes_between_the_copy_and_the_original(frame):
    corrected = frame.assign(y=frame.y.mask(frame.index.isin(DECIDED), frame.y.map(OTHER)))
    review(table_of(frame))
    assert found(table_of(corrected)) == DECIDED
    review(table_of(corrected), [2, 5, 11], keep=True)
    assert found(table_of(frame)) == [2, 5, 11]


def test_further_labels_may_be_corrected_too():
    frame = FRAME.assign(second=FRAME.y, third=FRAME.y.where(FRAME.member))
    review(table_of(frame))
    frame.loc[DECIDED, ["y", "second", "third"]] = "no"
    assert found(table_of(frame), further_labels=["second", "third"]) == DECIDED


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 999), st.integers(0, 3))
def test_among_identical_rows_a_decision_lands_on_one_just_like_its_own(seed, deleted):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.integers(0, 8, 20), "y": rng.choice(["no", "yes"], 20)})
    lines = review(table_of(frame), rng.choice(20, 12, replace=False))
    later = frame.sample(20 - deleted, random_state=seed)
    matched = match_decisions(Path("decisions.csv"), table_of(later), "y")
    own = frame.loc[matched.lines.column("row").astype(int)]
    assert (own.to_numpy() == later.iloc[matched.rows].to_numpy()).all()
    assert len(set(matched.rows)) == len(matched.rows)
    shrunk = frame.a[frame.index.difference(later.index)]
    assert len(matched.lost) == frame.a[lines.row].isin(shrunk).sum()


@pytest.mark.parametrize("later", ["one fewer", "by label", "shuffled", "a second round"])
def test_in_a_corrected_copy_no_decision_moves_to_a_twin(later):
    frame = pd.concat([FRAME, FRAME], ignore_index=True)
    more = [7] * (later == "a second round")
    review(table_of(frame), DECIDED + more)
    frame.loc[DECIDED, "y"] = frame.y.map(OTHER)
    changed = {"by label": frame.sort_values("y"), "shuffled": frame.sample(60, random_state=0)}
    frame = changed.get(later, frame[1:])
    assert frame.index[found(table_of(frame))].tolist() == DECIDED + more


def sample(table, rows, checked):
    """Writes a sample's file, whose labels are sealed in its tickets."""
    labels, keys = table.column("y").to_numpy()[rows], row_keys(table, "y")[rows]
    design = [Ticket(1, n, len(table), 1).text(label) for n, label in enumerate(labels, 1)]
    lines = pd.DataFrame({"row": rows, "checked": checked, "key": keys, "design": design})
    lines.to_csv("decisions.csv", index=False)


def test_a_sample_of_identical_rows_outlives_a_deletion_and_a_sort():
    frame, rows = FRAME[["member", "y"]], list(range(1, 30, 2))
    sample(table_of(frame), rows, "no")
    assert frame.index[1:][found(table_of(frame[1:]), undecided=True)].tolist() == rows
    later = frame.sample(30, random_state=0)
    moved = found(table_of(later), undecided=True)
    assert later.iloc[moved].to_numpy().tolist() == frame.iloc[rows].to_numpy().tolist()
    assert len(set(moved)) == len(rows)


@pytest.mark.parametrize("sampled", [True, False])
def test_checks_for_another_table_with_the_same_ids_are_refused(sampled):
    table, rows = table_of(WITH_ID), list(range(30))
    sample(table, rows, WITH_ID.y) if sampled else review(table, rows, keep=True)
    assert found(table) == rows
    with pytest.raises(EndebiasError, match="other data with the same ids"):
        found(table_of(WITH_ID.assign(y=np.random.default_rng(0).permutation(WITH_ID.y))))


@pytest.mark.parametrize(
    ("spelling", "mark", "scale"),
    [
        ("{},125", "point", 1000),
        ("{}.125", "comma", 1000),
        ("{},125", "comma", 1),
        ("{}.125%", "point", 0.01),
    ],
)
def test_a_quantity_is_not_taken_for_other_data_however_it_is_spelt(spelling, mark, scale, caplog):
    frame = WITH_ID[["loan_id"]].assign(y=[*map(spelling.format, range(1, 31))])
    table, values = table_of(frame, dialect=Dialect(mark), sep=";"), (frame.index + 1.125) * scale
    lines = pd.DataFrame({"checked": 7, "key": row_keys(table, "y")})
    design = [Ticket(1, 1, 30, 1).text(f"{value:.12g}") for value in values]
    for told in ({"label": values}, {"design": design}):
        lines.assign(**told).to_csv("decisions.csv", index=False)
        assert found(table) == list(range(30))
    assert not caplog.text


def test_rows_of_arrays():
    X, y = rng.normal(size=(30, 4)), FRAME.y.to_numpy(str)
    np.savez("data.npz", X=X, y=y)
    review(read_table(Path("data.npz")))
    np.savez("data.npz", X=X[:1:-1].astype(np.float32), y=y[:1:-1])
    assert found(read_table(Path("data.npz"))) == [29 - row for row in DECIDED]


@pytest.fixture
def folder():
    for number in range(30):
        path = Path("pictures", "no" if number < 15 else "yes", f"{number % 15:02}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), number if number != 4 else 3).save(path)  # 03 and 04 are copies.
    return Path("pictures")


def test_decisions_follow_their_images(folder, caplog):
    review(read_table(folder), target="label")
    moved = Path(shutil.move(folder, "moved"))
    (moved / "no/03.png").unlink()
    shutil.copy(moved / "yes/00.png", moved / "no/11.png")
    (moved / "yes/12.png").unlink()
    (moved / "no/12.png").rename(moved / "yes/12.png")
    table = read_table(moved)
    names = table.cells.image[found(table, "label")].tolist()
    assert names == ["no/02.png", "yes/12.png", "yes/14.png"]
    assert "2 decisions whose row is gone or has changed" in caplog.text


def test_decisions_pass_between_a_folder_and_its_table_of_paths(folder):
    table = read_table(folder)
    copy = table_of(
        table.cells.assign(image=[str(folder.resolve() / p) for p in table.cells.image])
    )
    for reviewed, given_to in ((table, copy), (copy, table)):
        review(reviewed, target="label")
        assert found(given_to, "label") == DECIDED


def without_keys(lines):
    lines.drop(columns="key").to_csv("decisions.csv", index=False)


def test_a_file_without_keys_goes_by_position_until_the_labels_object(caplog):
    without_keys(review(table_of(FRAME)))
    assert found(table_of(FRAME)) == DECIDED
    assert "go by position" in caplog.text
    assert "cannot be known" not in caplog.text
    with pytest.raises(EndebiasError, match="Has the data changed"):
        found(table_of(pd.concat([FRAME[:1], FRAME])))


def test_a_file_without_keys_cannot_vouch_for_a_folder(folder, caplog):
    without_keys(review(read_table(folder), [2, 14, 20], "label"))
    assert found(read_table(folder), "label") == [2, 14, 20]
    assert "labels come in runs, it cannot be known" in caplog.text
    (folder / "no/00.png").unlink()
    with pytest.raises(EndebiasError, match="Has the data changed"):
        found(read_table(folder), "label")


@pytest.mark.parametrize("name", ["loan_id", "email", "key"])
def test_a_file_without_keys_follows_the_id_that_it_carries(name):
    frame = FRAME.assign(**{name: [f"a{n}" for n in range(30)]})
    lines = review(table_of(FRAME)).drop(columns="key")
    lines.assign(**{name: frame[name][DECIDED].tolist()}).to_csv("decisions.csv", index=False)
    assert found(table_of(frame[::-1])) == [29 - row for row in DECIDED]


def test_a_damaged_key_is_refused():
    review(table := table_of(FRAME)).assign(key="9.3E+15").to_csv("decisions.csv", index=False)
    with pytest.raises(EndebiasError, match="line 2, column 'key'"):
        found(table)
