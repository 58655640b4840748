"""Text files and worksheets as grids of text, before any row is known to be the header."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from endebias.core.errors import EndebiasError
from endebias.core.notices import notice
from endebias.data.formats.header import HEAD
from endebias.data.formats.text import Text
from endebias.data.formats.workbooks import refuse_uncomputed, table_sheet
from endebias.data.limits import check_shape
from endebias.data.table import TEXT

SEPARATORS = ",;\t|"
SAMPLE = 50_000  # characters; finding the separator in many more would take minutes


def json_lines(text: Text, path: Path) -> pd.DataFrame:
    """An object a line. A key that a line lacks is a missing value there."""
    objects: dict[int, dict[str, str]] = {}
    for number, line in enumerate(text.lines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            objects[number] = {
                encodable(key).strip(): encodable(cell_text(value)).strip()
                for key, value in record.items()
            }
        except (ValueError, AttributeError, RecursionError) as error:
            raise EndebiasError(
                f"{path}, line {number}: not one JSON object, as in {{…}}."
            ) from error
        check_shape(path, len(objects), len(record))
    check_shape(path, len(objects), len({key for record in objects.values() for key in record}))
    cells = pd.DataFrame(list(objects.values()), pd.Index(list(objects), name="line"), dtype=TEXT)
    return cells.fillna("")


def encodable(text: str) -> str:
    """Half an emoji, as where JavaScript cut a text short, becomes the replacement character."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def records(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def text_grid(text: Text, path: Path) -> tuple[pd.DataFrame, str]:
    """The cells and their separator. A cell past the end of its line is NA."""
    separator = separator_of(text, path)
    reader = records(text.lines(), separator)
    try:
        return _grid(reader, path), separator
    except csv.Error as error:
        raise EndebiasError(
            f"{path}, line {reader.line_num}: {error}. Look for a stray quote on or above it, "
            "or a space after a closing quote."
        ) from error


def sheet_grid(path: Path, wanted: Sequence[str]) -> pd.DataFrame:
    with table_sheet(path, wanted) as (sheet, count):
        if count > 1:
            notice(f"Read the sheet {sheet.title!r}, of {count} in {path}.")
        refuse_uncomputed(path, sheet)
        return _grid(([*map(cell_text, row)] for row in sheet.values), path).fillna("")


def separator_of(text: Text, path: Path) -> str:
    from clevercsv import Detector

    sample = text.content[:SAMPLE]
    lines = sample.splitlines(keepends=True)
    if len(sample) == SAMPLE:  # The last line was cut short.
        lines = lines[:-1] or lines
    dialect = Detector().detect("".join(lines[: 2 * HEAD]), delimiters=SEPARATORS)
    return (dialect and dialect.delimiter) or ("\t" if path.suffix.lower() == ".tsv" else ",")


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e30:
        return f"{Decimal(repr(value)):.0f}"  # with every digit, as it may be an id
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
