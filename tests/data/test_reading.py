"""Files as people save them give the clean file's values, or a message that names the cause."""

import os
import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from endebias import EndebiasError
from endebias.data.cells.numbers import numbers
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.pictures import existing_images
from endebias.data.formats.reading import numbers_or_text, read_table
from endebias.data.formats.text import read_text
from endebias.data.limits import LIMITS

CLEAN = "price,town,sold\n1234.5,Köln,yes\n-0.25,New York,no\n7,Oslo,yes\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame(
    {
        "price": [1234.5, -0.25, 7],
        "town": ["Köln", "New York", "Oslo"],
        "sold": ["yes", "no", "yes"],
    }
)
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands and decimal commas": SEMICOLONS.replace("1234", "1.234"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows Excel": SEMICOLONS.encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "padded": CLEAN.replace(",", "  ,\xa0 "),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "a row of dashes": CLEAN.replace("sold\n", "sold\n-,-,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "Sales, 2024\n\n" + CLEAN,
    "title as wide as the table": "Sales,by town,2024\n" + CLEAN,
    "title that is the target's name": "Sold,,\n" + CLEAN,
    "letter case": CLEAN.replace("price,town,sold", "PRICE,Town,Sold"),
    "all at once": "\ufeffSales\r\n;;\r\n" + SEMICOLONS.replace(";", " ; ").replace("\n", "\r\n"),
}


def contents(path):
    table = read_table(path, ["sold"])
    text = {name: table.column(name).tolist() for name in ("town", "sold")}
    return {"price": numbers(table, table.column("price")).tolist(), **text}


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it(form, save):
    assert contents(save(SAVED[form], "data.CSV")) == FRAME.to_dict("list")


@pytest.mark.parametrize("cell", ["1,5", "1," + "5" * 400])
def test_a_wide_table_whose_lines_outrun_the_sample(cell, save):
    lines = [";".join(f"x{i}" for i in range(200)), *[";".join([cell] * 200)] * 80]
    assert read_table(save("\n".join(lines))).cells.shape == (80, 200)


def test_parquet(tmp_path):
    FRAME.astype({"town": "category"}).set_index("sold").to_parquet(tmp_path / "data.parquet")
    assert contents(tmp_path / "data.parquet") == FRAME.to_dict("list")


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path, caplog):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Sales")
    for row in (["Sales"], [], list(FRAME), *FRAME.to_numpy().tolist()):
        sheet.append([None, *row])
    book.save(tmp_path / "data.xlsx")
    assert contents(tmp_path / "data.xlsx") == FRAME.to_dict("list")
    assert "sheet 'Sales'" in caplog.text


def test_a_workbooks_numbers_are_never_thousands(tmp_path):
    pd.DataFrame({"x": [1.234, 2.345], "y": [0, 1]}).to_excel(tmp_path / "data.xlsx", index=False)
    table = read_table(tmp_path / "data.xlsx")
    assert numbers(table, table.column("x")).tolist() == [1.234, 2.345]


def test_a_label_given_as_the_target_does_not_make_its_row_the_header(save):
    with pytest.raises(EndebiasError, match=r"no column 'yes'. Its columns: 'price', 'town'"):
        read_table(save(CLEAN), ["yes"]).column("yes")


def test_skipped_lines_are_announced(save, caplog):
    read_table(save("Title\na,b\n1,2\n\n3,4\n\n"))
    assert "line 2 as the header" in caplog.text
    assert "1 empty row: line 4." in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of data"),
        ("price,town,sold\n", "no rows of data"),
        (CLEAN.replace("ö", "o").encode("utf-16-le"), "needs an --encoding"),
        (CLEAN + "3,Rome\n", "line 5: 2 cells .* header has 3"),
        (CLEAN + "3,Paris, Texas,no\n", "line 5: 'no' is in column 4"),
        (CLEAN.replace("Köln", '"Köln'), "stray quote"),
        (CLEAN + "Total,,3\n", "line 5: 'Total' starts a row of totals"),
        (CLEAN.replace("sold\n", "sold\n$,-,\n"), r"line 2: '\$' .* a row of units"),
        ("a,b,c\nkg,m2,name\n" + "1,2,x\n" * 3, "line 2: 'kg', 'm2' .* a row of units"),
        (CLEAN.replace("town", "price"), "two columns named 'price'"),
        (CLEAN.replace("town", "towns"), "no column 'town'. Did you mean 'towns'?"),
        (CLEAN.replace("7", "about 7"), "line 4, column 'price': 'about 7' is not a usable"),
        (CLEAN.replace("7", "inf"), "'inf' is not a usable number"),
    ],
)
def test_what_cannot_be_read_is_named(content, message, save):
    with pytest.raises(EndebiasError, match=message):
        contents(save(content))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npz", ".xls"])
def test_a_file_that_is_not_what_its_name_says(suffix, save):
    with pytest.raises(EndebiasError, match=f"data{suffix} (as a|must be)"):
        read_table(save(CLEAN, f"data{suffix}"))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1e3", 1000), ("+.5", 0.5), ("1 234.5", 1234.5), ("1'234.5", 1234.5), ("-$12", -12),
        ("12 €", 12), ("12.5%", 0.125), ("−3", -3), ("(1,234.5)", -1234.5), ("3.5-", -3.5),
        ("n/a", np.nan), ("#DIV/0!", np.nan), ("-", np.nan), ("", np.nan),
    ],
)  # fmt: skip
def test_numbers_as_people_type_them(cell, value, save):
    table = read_table(save(f"x\ty\n2.5\ta\n{cell}\tb\n", "data.tsv"))
    np.testing.assert_array_equal(numbers(table, table.column("x")), [2.5, value])


def test_a_mark_that_could_be_either_is_not_guessed(save):
    path = save("x;y\n1.234;a\n5.678;b\n")

    def first(decimal):
        table = read_table(path, dialect=Dialect(decimal))
        return numbers(table, table.column("x"))[0]

    assert (first("point"), first("comma")) == (1.234, 1234)
    with pytest.raises(EndebiasError, match=r"line 2, column 'x': '1.234' .* Give --decimal"):
        first(None)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": np.eye(2)}, "needs an array X .* it has 'features'"),
        ({"X": np.eye(2), "y": np.arange(3)}, r"X has 2 rows, but y has shape \(3,\)"),
        ({"X": [[0], [np.nan]]}, "row 1 of X holds NaN"),
        ({"X": np.eye(2), "y": np.array(["a", None])}, "pickled objects, which are never loaded"),
    ],
)
def test_unusable_arrays(arrays, message, tmp_path):
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(EndebiasError, match=message):
        read_table(tmp_path / "data.npz")


@pytest.mark.parametrize("unit", ["rows", "columns", "cells", "bytes of text"])
def test_past_a_limit_the_rest_is_not_read(unit, save, monkeypatch):
    monkeypatch.setitem(LIMITS, unit, 2)
    with pytest.raises(EndebiasError, match=f"past the limit of 2 {unit}"):
        read_table(save(CLEAN + "1,Oslo,no\n" * 200 + '"never closed'))


def test_an_encoding_overrules_and_a_guess_is_announced(save, caplog):
    path = save("a,b\nМосква,1\n".encode("cp1251"))  # noqa: RUF001
    assert read_table(path, dialect=Dialect(encoding="cp1251")).cells.a.tolist() == ["Москва"]
    read_table(path)
    assert "as windows-1252. If it is not, give --encoding. Look at line 2" in caplog.text


@pytest.mark.parametrize("line", ["[1]", '{"a": 1', "3"])
def test_a_broken_json_line_is_named(line, save):
    with pytest.raises(EndebiasError, match="line 3: not one JSON object"):
        read_table(save(f'{{"a": 1}}\n\n{line}\n', "data.jsonl"))


def test_a_header_in_words_matches_its_name_with_underscores(tmp_path):
    (path := tmp_path / "decisions.csv").write_text("Loan Id,Checked\nL1,yes\n")
    assert read_table(path, ["checked"]).column("loan_id").tolist() == ["L1"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN.encode().replace(b"Oslo", b"Osl\xf8"), None),
        (CLEAN.replace("ö", "o").encode().replace(b"Oslo", b"Osl\x81"), None),
        (CLEAN.replace("ö", "o").encode("utf-8-sig").replace(b"Oslo", b"Osl\xf8"), None),
        (CLEAN.replace("\n", "\r").encode().replace(b"Oslo", b"Osl\xf8"), "utf-8"),
    ],
)
def test_a_stray_byte_is_named_and_changes_no_encoding(content, encoding, save):
    with pytest.raises(EndebiasError, match=r"line 4: the byte 0x(F8|81) is not"):
        read_table(save(content), dialect=Dialect(encoding=encoding))


@pytest.mark.parametrize(
    ("stored", "values"),
    [
        ("><f>A2</f><v/>", None),
        ("><f>A2</f><v>0</v>", None),  # as XlsxWriter leaves it
        ("><f>A2</f><v>3</v>", ["3"]),
        (' t="str"><f>A2</f><v></v>', [""]),
    ],
)
def test_a_formula_needs_its_computed_value(stored, values, tmp_path):
    pd.DataFrame({"x": [3], "twice": ["=A2"]}).to_excel(raw := tmp_path / "raw.xlsx", index=False)
    with ZipFile(raw) as old, ZipFile(path := tmp_path / "data.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(r"><f>.*?(?=</c>)", stored, old.read(name).decode()))
    if values:
        assert read_table(path).cells.twice.tolist() == values
    else:
        with pytest.raises(EndebiasError, match=r"cell B2: .* formula, but not its computed value"):
            read_table(path)


@pytest.mark.parametrize("content", ["a\nÃ é\n", "a\n€€§±™¿×÷\n", "a\ncharset=cp1252 é\n", ""])
@pytest.mark.parametrize(
    ("encoding", "mark", "given"),
    [
        ("utf-8", "", None),
        ("utf-8", "", "utf-8-sig"),
        ("utf-8", "\ufeff", "cp1251"),
        ("utf-16-le", "\ufeff", None),
        ("utf-16-be", "\ufeff", None),
        ("utf-16-le", "", "utf-16"),
        ("utf-32-be", "\ufeff", "utf-32"),
        ("cp1252", "", None),
    ],
)
def test_text_is_read_exactly_and_gives_its_bytes_back(content, encoding, mark, given, save):
    text = read_text(save(raw := (mark + content).encode(encoding)), given)
    assert text.content == content
    assert (text.mark + text.content).encode(text.encoding) == raw


@pytest.mark.parametrize(
    "rows",
    [
        ["+", "-", "+", "-"],
        ["-", "-"],
        ["1.5", "-", "2"],
        ["a,a", "-,-", "b,b"],
        ["1,+", ",-", "2,+"],
        ["1,+", "2,-", "-,-"],
    ],
)
def test_a_dash_that_may_be_a_value_keeps_its_row(rows, save):
    header = "x,y" if "," in rows[0] else "y"
    cells = read_table(save("\n".join(["-", header, *rows])), ["y"]).cells
    assert [",".join(row) for row in cells.to_numpy()] == rows


@pytest.mark.parametrize("filler", ["-", "-,-", "-,"])
def test_dashes_in_place_of_a_row_are_skipped(filler, save):
    table = read_table(save(f"x,y\n1,a\n{filler}\n-,b\n2,a\n{filler}\n"), ["y"])
    assert table.cells.y.tolist() == ["a", "b", "a"]


def test_half_an_emoji_costs_one_character(save):
    path = save(r'{"text": "cut \ud83d", "\ude00": ["\ud83d\ude00\ud83d"]}', "data.jsonl")
    assert read_table(path).cells.iloc[0].to_dict() == {"text": "cut �", "�": '["😀�"]'}
    cells = pd.Series(["cut \ud83d", None], dtype=object)
    assert numbers_or_text({"text": cells}, 2).text.tolist() == ["cut �", ""]


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_backslash_is_part_of_a_name_if_that_file_exists(tmp_path, save):
    (folder := tmp_path / "photos/cat").mkdir(parents=True)
    files = [save("", f"photos/cat/{name}") for name in ("a\\b.png", "c.png")]
    listing = save("image\nphotos/cat/a\\b.png\nphotos\\cat\\c.png\n")
    for table in map(read_table, (folder.parent, listing)):
        assert existing_images(table, table.cells.image) == files


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl", ".csv"])
def test_lists_of_numbers_of_one_length_are_vectors(suffix, tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 1024))
    values[0] = np.nan
    others = {"ragged": [[1], [1, 2], [3]], "tags": [["1"], ["2"], ["3"]], "note": "[sic]"}
    frame, path = (
        pd.DataFrame({"e": [None, *values[1:].tolist()], **others}),
        tmp_path / f"d{suffix}",
    )
    if suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path, index=False)
    table = read_table(path).take(np.array([2, 0]))
    assert list(table.vectors) == ["e"]
    np.testing.assert_allclose(table.vectors["e"], values[[2, 0]], atol=1e-6)


def test_a_parquet_list_keeps_the_text_that_decisions_were_hashed_from(tmp_path):
    pd.DataFrame({"e": [[0.5, 1.0], [2.0, 3.25]]}).to_parquet(path := tmp_path / "data.parquet")
    assert read_table(path).cells.e.tolist() == ["[0.5 1. ]", "[2.   3.25]"]


@pytest.mark.parametrize("first", ["many,2,a", "many,n/a,a", "NA,none,", "$1,(2),"])
def test_an_odd_first_row_is_no_row_of_units(first, save):
    assert len(read_table(save(f"x,y,z\n{first}\n" + "1,2,a\n" * 3))) == 4
