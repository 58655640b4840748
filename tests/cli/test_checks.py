"""Checked rows are all used, and the corrected copy differs in their labels alone."""

import gzip
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from openpyxl import Workbook, load_workbook
from PIL import Image
from pyarrow import parquet

from endebias.cli.learning_options import LearningOptions
from endebias.data.formats.reading import read_table

FAULTS = Path(__file__).parents[1] / "faults/inputs"
FRAME = pd.DataFrame({"x": np.arange(12) / 8, "y": [0, 1] * 6})
FIXED = FRAME.assign(y=[1, 1, 0, 0, *FRAME.y[4:]])


@pytest.fixture
def read(cli, monkeypatch):
    """Runs `audit` as far as reading the data and writing the copy, and gives what it read."""
    seen = []

    correcting = LearningOptions.correcting

    def only_copy(options, file):
        seen.append(file)
        with correcting(options, file):
            pass
        raise SystemExit(0)

    def command(line, *more, status=0):
        said = cli(f"audit --out audit {line}", *more, status=status)
        said.file, said.data = (seen[-1], seen[-1].dataset) if seen else (None, None)
        return said

    monkeypatch.setattr(LearningOptions, "correcting", only_copy)
    return command


@pytest.fixture
def correct(read):
    def run(data, out, classes=(1, 0), options="", status=0):
        lines = f"row,checked\n0,{classes[0]}\n1,{classes[0]}\n3,{classes[1]}\n"
        Path("d.csv").write_text(lines, encoding="utf-8")
        line = f"{data} --target y --decisions d.csv --corrected {out} {options}"
        return read(line, status=status)

    return run


def text(labels, separator, end):
    rows = [
        ["Loans", "", ""],
        [],
        ["note", ' "Y" ', "amount"],
        ['"one; two,\nthree ""y"""', f'"{labels[0]}"', "-0.7%"],
        ['5" é', "SÍ", '"-2,511.22"'],
        ["", "", ""],
        ["+", "no", "007"],
        ["=1+1", f"  {labels[1]} ", "1e3"],
        *[["+", label, str(n)] for n, label in enumerate(["no", "Sí"] * 5)],
    ]
    return end.join(separator.join(row) for row in rows).replace('"Y" ', '"Y"')


@pytest.mark.parametrize(
    ("separator", "end", "encoding", "mark", "name"),
    [
        (",", "\n", "utf-8", "", "csv"),
        (";", "\r\n", "cp1252", "", "CSV"),
        (";", "\r\n", "utf-8", "\ufeff", "csv"),
        ("\t", "\r\n", "utf-16-be", "\ufeff", "txt"),
        ("|", "\r", "utf-8", "", "csv.gz"),
    ],
)
def test_text_comes_back_byte_for_byte(separator, end, encoding, mark, name, correct):
    before, after = (
        (mark + text(labels, separator, end)).encode(encoding)
        for labels in (("no", "Sí"), ("Sí", "no"))
    )
    zipped = name.endswith(".gz")
    Path(f"data.{name}").write_bytes(gzip.compress(before) if zipped else before)
    said = correct(f"data.{name}", f"c.{name}", ("sí", "NO"))
    assert "with 2 of its labels corrected" in said.out
    copy = Path(f"c.{name}").read_bytes()
    assert (gzip.decompress(copy) if zipped else copy) == after


def test_a_class_that_holds_the_separator_gains_quotes(correct):
    FRAME.replace({"y": {0: "a", 1: "b, c"}}).to_csv("data.csv", index=False)
    correct("data.csv", "c.csv", ('"b, c"', "a"))
    assert Path("c.csv").read_text() == FIXED.replace({"y": {0: "a", 1: "b, c"}}).to_csv(
        index=False
    )


def test_json_lines_keep_their_spelling(correct):
    def lines(first, labels):
        rest = (f'{{"x":{n}.50 ,"y": {y},"z":{{"y":"\\u00e9"}}}}\r\n' for n, y in enumerate(labels))
        return f'\n{{"x": 1e2{first}}}\n{"".join(rest)}'.encode()

    truths = np.array(["false", "true"])
    Path("data.jsonl").write_bytes(lines("", truths[FRAME.y[1:]]))
    correct("data.jsonl", "c.jsonl", (True, False))
    assert Path("c.jsonl").read_bytes() == lines(', "y": true', truths[FIXED.y[1:]])


@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("a & b", "=c")])
def test_a_workbook_keeps_its_other_cells_sheets_and_styles(classes, correct):
    book = Workbook()
    book.active["A1"] = "=1+1"
    sheet = book.create_sheet("Loans")
    for row in (
        ["Loans"],
        [],
        [None, "y", "x"],
        *([None, classes[y], x] for x, y in FRAME.astype(object).values),
    ):
        sheet.append(row)
    for cell in sheet["B"][3:]:
        cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    sheet["B4"], sheet["B7"].style = None, "Good"
    book.save("data.xlsx")
    correct("data.xlsx", "c.xlsx", classes[::-1])
    copy = load_workbook("c.xlsx")["Loans"]
    assert [repr(c.value) for c in copy["B"][3:]] == [repr(classes[y]) for y in FIXED.y]
    assert [cell.value for cell in copy["C"][3:]] == FRAME.x.tolist()
    assert (copy["B7"].style, copy["B4"].data_type == "f") == ("Good", False)
    with ZipFile("data.xlsx") as old, ZipFile("c.xlsx") as new:
        differ = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert differ == ["xl/worksheets/sheet2.xml"]


@pytest.mark.parametrize("kind", ["int8", "float32", "bool", "category"])
def test_parquet_keeps_its_types(kind, correct):
    def typed(frame):
        frame = frame.astype({"y": str}) if kind == "category" else frame
        return frame.astype({"y": kind}).set_axis(np.arange(12) * 7)

    typed(FRAME).to_parquet("data.parquet")
    correct("data.parquet", "c.parquet", (True, False) if kind == "bool" else (1, 0))
    pd.testing.assert_frame_equal(pd.read_parquet("c.parquet"), typed(FIXED))


@pytest.mark.parametrize(
    ("kind", "value"), [("Int64", 412.5), ("int8", 300), ("UInt8", -2), ("int64", 1e25)]
)
def test_a_column_too_narrow_for_a_checked_value_is_widened(kind, value, correct):
    frame = FRAME.assign(y=pd.array(np.arange(12), kind))
    expected = [value, value, 2, 3, *range(4, 12)]
    frame.to_parquet("data.parquet")
    correct("data.parquet", "c.parquet", (value, 3), "--task regression")
    assert pd.read_parquet("c.parquet").y.tolist() == expected
    np.savez("data.npz", X=frame[["x"]], y=frame.y.to_numpy(kind.lower()))
    correct("data.npz", "c.npz", (value, 3), "--task regression")
    assert np.load("c.npz")["y"].tolist() == expected


def test_parquet_keeps_views_of_strings(correct):
    labels = pa.array(FRAME.y.astype(str).tolist(), pa.string_view())
    parquet.write_table(pa.table({"x": FRAME.x, "y": labels}), "data.parquet")
    correct("data.parquet", "c.parquet")
    assert parquet.read_table("c.parquet")["y"].to_pylist() == FIXED.y.astype(str).tolist()


@pytest.mark.parametrize(
    ("spelling", "decimal", "checked", "written"),
    [
        ("2{}.400", "comma", "245.000", "245000"),
        ("2{},400", "point", "245,000", "245000"),
        ("2{},4", "comma", "245.125", "245,125"),
        ("{}.5%", "point", "52.6", "52.6%"),
        ("{},5%", "comma", "0.526", "52,6%"),
    ],
)
def test_a_checked_value_is_spelt_as_the_data_or_the_page_does(
    spelling, decimal, checked, written, read
):
    FRAME.assign(y=[*map(spelling.format, range(40, 52))]).to_csv("data.csv", sep=";", index=False)
    Path("d.csv").write_text(f"row;checked\n0;{checked}\n")
    options = f"--task regression --decimal {decimal} --decisions d.csv --corrected c.csv"
    read(f"data.csv --target y {options}")
    assert pd.read_csv("c.csv", sep=";", dtype=str).y[0] == written


def test_arrays_keep_their_types(correct):
    np.savez("data.npz", X=FRAME[["x"]], y=FRAME[["y"]].to_numpy("uint8"))
    assert "ends in .npz" in correct("data.npz", "c.csv", status=1).err
    correct("data.npz", "c.npz")
    with np.load("c.npz") as copy:
        np.testing.assert_array_equal(copy["y"], FIXED[["y"]].to_numpy("uint8"), strict=True)
        np.testing.assert_array_equal(copy["X"], FRAME[["x"]].to_numpy(), strict=True)


def test_a_csv_made_from_another_format_runs_no_formula(correct):
    more = {"growth": "-0.7%", "sign": "+", "note": ["=1+1", *"abababababa"]}
    FRAME.assign(**more).to_parquet("data.parquet")
    assert "running 1 cell as a formula" in correct("data.parquet", "c.csv").err
    more["note"][0] = "'=1+1"
    pd.testing.assert_frame_equal(pd.read_csv("c.csv"), FIXED.assign(**more))
    assert "ends in .parquet or .csv" in correct("data.parquet", "c.xlsx", status=1).err


def test_image_paths_change_only_in_a_copy_elsewhere(correct):
    for number in range(12):
        Image.new("RGB", (8, 8), (20 * number, 0, 0)).save(f"{number}.png")
    names = {"photo": [f"{number}.png" for number in range(12)]}
    FRAME.assign(**names).to_csv("data.csv", index=False)
    correct("data.csv", "c.csv", options="--ignore photo")
    assert Path("c.csv").read_text() == FIXED.assign(**names).to_csv(index=False)
    assert (
        "image paths are in full" in correct("data.csv", "far/c.csv", options="--ignore photo").err
    )
    assert pd.read_csv("far/c.csv").photo[3] == str(Path("3.png").resolve())


def test_a_review_of_images_outlives_a_deletion_and_a_second_round(read):
    for number in range(14):
        (folder := Path("photos", "ab"[number // 7])).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (15 * number, 0, 0)).save(folder / f"{number % 7}.png")
    options = "--target label --backbone random/test_resnet"
    Path("d.csv").write_text(f"key,checked\n{read(f'photos {options}').file.keys[3]},b\n")
    Path("photos/a/0.png").unlink()
    read(f"photos {options} --decisions d.csv --corrected c.csv")
    assert "".join(pd.read_csv("c.csv").label) == "aabaaabbbbbbb"
    Path("d.csv").write_text(f"key,checked\n{read(f'c.csv {options}').file.keys[2]},b\n")
    data = read(f"photos {options} --decisions d.csv").data
    assert data.table.cells.image[data.checked == 1].tolist() == ["a/3.png"]


def test_a_checked_class_counts_on_any_line_of_its_item(read):
    long = pd.concat([FRAME.assign(who=who, item=FRAME.index) for who in "ab"], ignore_index=True)
    long.assign(v=pd.Series({12: 1})).to_csv("data.csv", index=False)
    Path("d.csv").write_text("row,label,checked\n15,1,0\n")
    options = "data.csv --target y --annotator who --id item --verified v"
    said = read(f"{options} --decisions d.csv --corrected c.csv")
    assert said.data.checked[:5].tolist() == [1, -1, -1, 0, -1]
    assert pd.read_csv("c.csv").y.tolist() == 2 * FIXED.y.tolist()
    Path("d.csv").write_text(f"key,checked\n{said.file.keys[5]},0\n")
    assert read(f"{options} --decisions d.csv").data.checked[5] == 0
    long.assign(v=pd.Series({0: 0, 12: 1})).to_csv("data.csv", index=False)
    assert "decided twice" in read(options, status=1).err


def test_other_annotators_are_corrected_but_gain_no_vote(correct):
    FRAME.assign(second=FRAME.y.where(FRAME.index > 0)).to_csv("data.csv", index=False)
    correct("data.csv", "c.csv", options="--labels second")
    expected = FIXED.assign(second=FIXED.y.where(FRAME.index > 0))
    assert Path("c.csv").read_text() == expected.to_csv(index=False)


@pytest.mark.parametrize("form", ["int64", "uint64", "decimal", "npz", "jsonl"])
def test_ids_keep_every_digit(form, tmp_path):
    ids = [(2**64 if form == "uint64" else 2**62) - n for n in (1, 2)]
    path = tmp_path / f"data.{form if form in ('npz', 'jsonl') else 'parquet'}"
    if form == "npz":
        np.savez(path, X=np.eye(2), id=ids)
    elif form == "jsonl":
        path.write_text("".join(f'{{"id": {number}}}\n' for number in ids))
    else:
        kind = pa.decimal128(30) if form == "decimal" else form
        parquet.write_table(pa.table({"id": pa.array([*ids, None], kind)}), path)
    assert read_table(path).cells.id[:2].tolist() == [*map(str, ids)]


def test_a_released_file_on_sorted_rows_follows_ids_or_is_refused(read):
    folder = FAULTS / "decisions-on-wrong-rows"
    paths = folder / "decisions-no-id.csv", folder / "sorted-no-id.csv"
    assert "Has the data changed?" in read("--target y --decisions", *paths, status=1).err
    paths = folder / "decisions.csv", folder / "sorted-one-id-twice.csv"
    data = read("--target y --id id --decisions", *paths).data
    assert set(data.table.cells.id[data.checked >= 0]) == set(pd.read_csv(paths[0]).id)


def test_the_datas_own_column_named_row_is_not_the_position(read):
    decisions, data = FAULTS / "row-column/decisions.csv", FAULTS / "row-column/data.csv"
    read("--target repaid --corrected c.csv --decisions", decisions, data)
    lines, expected = pd.read_csv(decisions), pd.read_csv(data)
    expected.loc[lines.row, "repaid"] = lines.checked.to_numpy()
    pd.testing.assert_frame_equal(pd.read_csv("c.csv"), expected)


@pytest.mark.parametrize(
    ("name", "target", "old", "new"),
    [
        ("negative-amounts/us.csv", "repaid", "no", "yes"),
        ("negative-amounts/euro.csv", "prio", "high", "low"),
        ("corrected-copy-apostrophes/data.csv", "y", "yes", "no"),
    ],
)
def test_signs_and_amounts_gain_no_apostrophe(name, target, old, new, read):
    Path("d.csv").write_text(f"row,checked\n0,{new}\n")
    read(f"--target {target} --decisions d.csv --corrected c.csv", FAULTS / name)
    header, first, rest = (FAULTS / name).read_bytes().decode().split("\n", 2)
    first = first.replace(f",{old},", f",{new},", 1).replace(f";{old}", f";{new}")
    assert Path("c.csv").read_bytes().decode() == f"{header}\n{first}\n{rest}"


def test_a_flag_is_not_taken_for_checked_classes(read):
    frame = pd.read_csv(FAULTS / "verified-flag-column/data.csv")
    options = "data.csv --target y --verified reviewed --corrected c.csv"
    for flag in (frame.reviewed, frame.reviewed.replace(0, np.nan)):
        frame.assign(reviewed=flag).to_csv("data.csv", index=False)
        assert "unrelated to the labels" in read(options, status=1).err
        assert not Path("c.csv").exists()
    for suspects in (
        1 - frame.y[:60],
        frame.y[frame.y == 1][:60],
        frame.y.mask(frame.index % 3 == 0, 1 - frame.y),
    ):
        frame.assign(reviewed=suspects).to_csv("data.csv", index=False)
        assert "unrelated" not in read(options).err


def test_a_checked_row_needs_no_label(read):
    path = FAULTS / "verified-without-label/data.csv"
    said = read("--target y --verified v --corrected c.csv", path)
    assert (said.data.checked >= 0).sum() == 20
    assert "without a label" not in said.err
    frame = pd.read_csv(path)
    assert pd.read_csv("c.csv").y.tolist() == frame.v.fillna(frame.y).tolist()
