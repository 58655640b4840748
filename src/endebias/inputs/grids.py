"""Text files and worksheets as grids of text, before any row is known to be the header."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
from bs4 import UnicodeDammit
from tqdm import tqdm

from endebias.core.errors import EndebiasError
from endebias.inputs.header import HEAD, names_any
from endebias.inputs.limits import LIMITS, check_limit, check_shape
from endebias.inputs.notices import notice
from endebias.inputs.table import TEXT

SEPARATORS = ",;\t|"
SAMPLE = 50_000  # characters; finding the separator in many more would take minutes


def text_of(path: Path, encoding: str | None) -> TextIO:
    check_limit(path, path.stat().st_size, "bytes of text")
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        raw = file.read(LIMITS["bytes of text"] + 1)
    check_limit(path, len(raw), "bytes of text")
    if encoding is None:
        read = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
        text = read.unicode_markup or ""
        if read.original_encoding and not read.original_encoding.startswith("utf"):
            notice(f"Read {path} as {read.original_encoding}. If it is not, give --encoding.")
    else:
        try:
            text = raw.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise EndebiasError(f"Could not read {path} with that --encoding: {error}.") from error
    if "\0" in text:
        raise EndebiasError(f"{path} is not text, or needs an --encoding such as utf-16-le.")
    return TextIOWrapper(BytesIO(text.encode()), "utf-8", newline="")


def json_lines(file: TextIO, path: Path) -> pd.DataFrame:
    """An object a line. A key that a line lacks is a missing value there."""
    records: dict[int, dict[str, str]] = {}
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            records[number] = {key.strip(): _text(value).strip() for key, value in record.items()}
        except (ValueError, AttributeError, RecursionError) as error:
            raise EndebiasError(
                f"{path}, line {number}: not one JSON object, as in {{…}}."
            ) from error
        check_shape(path, len(records), len(record))
    check_shape(path, len(records), len({key for record in records.values() for key in record}))
    cells = pd.DataFrame(list(records.values()), pd.Index(list(records), name="line"), dtype=TEXT)
    return cells.fillna("")


def text_grid(file: TextIO, path: Path) -> tuple[pd.DataFrame, str]:
    """The cells and their separator. A cell past the end of its line is NA."""
    separator = _separator(file.read(SAMPLE), path)
    file.seek(0)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _grid(reader, path), separator
    except csv.Error as error:
        raise EndebiasError(
            f"{path}, line {reader.line_num}: {error}. Look for a stray quote on or above it, "
            "or a space after a closing quote."
        ) from error


def sheet_grid(path: Path, wanted: Sequence[str]) -> pd.DataFrame:
    """The first visible sheet that names a `wanted` column, or else the first."""
    from openpyxl import load_workbook

    check_limit(path, path.stat().st_size, "bytes of workbook")
    with path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]

        def rows(sheet: int) -> Iterator[list[str]]:
            sheets[sheet].reset_dimensions()  # Some programs write a wrong size.
            return ([_text(value) for value in row] for row in sheets[sheet].values)

        def has_header(sheet: int) -> bool:
            return any(names_any(row, wanted) for row in islice(rows(sheet), HEAD))

        chosen = max(range(len(sheets)), key=has_header)
        if len(sheets) > 1:
            notice(f"Read the sheet {sheets[chosen].title!r}, of {len(sheets)} in {path}.")
        return _grid(rows(chosen), path).fillna("")


def _separator(sample: str, path: Path) -> str:
    from clevercsv import Detector

    lines = sample.splitlines(keepends=True)
    if len(sample) == SAMPLE:  # The last line was cut short.
        lines = lines[:-1] or lines
    dialect = Detector().detect("".join(lines[: 2 * HEAD]), delimiters=SEPARATORS)
    return (dialect and dialect.delimiter) or ("\t" if path.suffix.lower() == ".tsv" else ",")


def _text(value: object) -> str:
    if isinstance(value, float):  # The added 0 keeps 1.234 from looking like thousands.
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{value:.15g}")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _grid(rows: Iterable[list[str]], path: Path) -> pd.DataFrame:
    # In parts, because Python's strings take ten times the memory of Arrow's.
    parts, height, width, size = [pd.DataFrame()], 0, 0, HEAD
    with tqdm(desc="reading", unit=" rows", leave=False, disable=None) as progress:
        rows = iter(rows)
        while part := list(islice(rows, size)):
            height, width = height + len(part), max(width, *map(len, part))
            check_shape(path, height - 1, width)
            columns = {
                i: pa.array(cells, pa.string()) for i, cells in enumerate(zip_longest(*part))
            }
            parts.append(pd.DataFrame(columns, range(len(part)), dtype=TEXT))
            size = max(HEAD, min(2_000_000 // (width or 1), 20_000))
            progress.update(len(part))
    grid = pd.concat(parts).set_axis(pd.RangeIndex(1, height + 1, name="line"))
    return grid.astype(TEXT).apply(lambda cells: cells.str.strip())
