"""Text files and worksheets as grids of text, before any row is known to be the header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from endebias.core.errors import EndebiasError
from endebias.inputs.header import HEAD, names_any
from endebias.inputs.limits import check_limit, check_shape
from endebias.inputs.notices import notice
from endebias.inputs.table import TEXT

SEPARATORS = ",;\t|"
SAMPLE = 50_000  # characters; finding the separator in many more would take minutes


def text_grid(path: Path) -> tuple[pd.DataFrame, str]:
    """The cells and their separator. A cell past the end of its line is NA."""
    check_limit(path, path.stat().st_size, "bytes of text")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            separator = _separator(file.read(SAMPLE), path)
            file.seek(0)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            return _grid(reader, path), separator
    except UnicodeDecodeError as error:
        raise EndebiasError(
            f"{path} is not in the UTF-8 encoding. Save it as “CSV UTF-8”, or as xlsx."
        ) from error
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
