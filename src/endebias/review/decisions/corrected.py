"""A copy of the user's own file, in which only some cells differ."""

import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from endebias.core.csv import csv_text, spreadsheet_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice
from endebias.data.cells.categories import as_text
from endebias.data.formats.grids import cell_text, records, separator_of
from endebias.data.formats.reading import DELIMITED, JSON_LINES, format_of
from endebias.data.formats.text import Text, read_text
from endebias.data.formats.workbooks import table_sheet, with_cells
from endebias.data.table import Table

Changes = Mapping[str, Mapping[int, str]]  # new text by column, and by the table's index


def check_format(data: Path, out: Path) -> None:
    """The copy has the data's format, or is a CSV."""
    kind = format_of(data)
    if not (_same_format(data, out) or (out.suffix.lower() == ".csv" and kind != ".npz")):
        endings = dict.fromkeys([kind] if kind == ".npz" else filter(None, [kind, ".csv"]))
        raise EndebiasError(
            f"--corrected must be a file whose name ends in {' or '.join(endings)}, not {out}."
        )


def changed_copy(
    table: Table, changes: Changes, out: Path, target: str, encoding: str | None
) -> bytes:
    """What `out` is to hold. `table` is the whole file, as read with `target` and `encoding`."""
    table, kind = table.as_written, format_of(table.path)
    if not _same_format(table.path, out):
        content = _composed(table, changes, out)
    elif kind == ".xlsx":
        content = _workbook(table, changes, target)
    elif kind in (".parquet", ".npz"):
        try:
            content = (_parquet if kind == ".parquet" else _arrays)(table, changes)
        except pa.ArrowException as error:
            raise EndebiasError(f"Could not write {out}, so try a .csv: {error}") from error
    else:
        text = read_text(table.path, encoding)
        parts = (_json_lines if kind in JSON_LINES else _delimited)(table, changes, text)
        try:
            content = "".join([text.mark, *parts]).encode(text.encoding)
        except UnicodeEncodeError as error:
            raise EndebiasError(f"Could not write {out}: {error}") from error
    return gzip.compress(content, mtime=0) if _zipped(out) else content


def _zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _same_format(data: Path, out: Path) -> bool:
    kinds = {format_of(data), format_of(out)}
    is_text = kinds <= {*DELIMITED} or kinds <= {*JSON_LINES}
    return not data.is_dir() and (is_text or (len(kinds) == 1 and not _zipped(out)))


def _composed(table: Table, changes: Changes, out: Path) -> bytes:
    cells = table.cells.apply(as_text)
    for name, texts in changes.items():
        cells.loc[list(texts), name] = list(texts.values())
    if escaped := sum(str(spreadsheet_text(c))[:1] != c[:1] for c in cells.to_numpy().flat):
        notice(
            f"In {out}, an apostrophe keeps a spreadsheet from running {counted(escaped, 'cell')} "
            "as a formula. A copy in the data's own format has none."
        )
    return csv_text(cells).encode()


def _delimited(table: Table, changes: Changes, text: Text) -> Iterator[str]:
    separator, consumed = separator_of(text, table.path), list[str]()
    above = islice(records(text.lines(), separator), table.cells.index[0] - 1)
    by_line = _by_line(changes, _column_finder(list(above)))
    field = re.compile(rf'(?:^|(?<=[{separator}]))(?: *"(?:[^"]|"")*"|[^{separator}\r\n]*)')

    values = {value for texts in changes.values() for value in texts.values()}
    quoted = {value for value in values if f'"{value}"' in text.content}

    def noted(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield line

    for number, _ in enumerate(records(noted(text.lines()), separator), 1):
        record = "".join(consumed)  # of several lines, if a cell holds a line break
        consumed.clear()
        fields = list(field.finditer(record)) if number in by_line else []
        for column, value in sorted(by_line.get(number, {}).items(), reverse=True):
            old = fields[column]
            new = _field(old[0], value, separator, value in quoted)
            record = record[: old.start()] + new + record[old.end() :]
        yield record


def _field(old: str, value: str, separator: str, quoted_elsewhere: bool) -> str:
    """With the old cell's padding, and its quotes unless they were there from need."""
    inside, needs_quotes = old.strip(), re.compile(f'^"|[{separator}\r\n]').search
    had_quotes = old.lstrip(" ").startswith('"')
    shows_style = inside and not (had_quotes and needs_quotes(inside[1:-1]))
    if needs_quotes(value) or (had_quotes if shows_style else quoted_elsewhere):
        value = '"' + value.replace('"', '""') + '"'
        if not had_quotes:  # Padding after a closing quote cannot be read.
            return value
    return old.replace(inside, value, 1) if inside else old + value


def _json_lines(table: Table, changes: Changes, text: Text) -> Iterator[str]:
    lines = list(text.lines())
    spelt: dict[str, dict[str, str]] = {}  # so that 1 stays a number, and "1" text
    for name in changes:
        examples = table.cells[name].drop_duplicates()
        spelt[name] = {
            cell: lines[number - 1][span]
            for number, cell in examples.items()
            if (span := _json_values(lines[number - 1]).get(name))
        }
    for name, texts in changes.items():
        known = {
            cell: token for other in (*spelt.values(), spelt[name]) for cell, token in other.items()
        }
        numeric = any(token[0] not in '"n' for token in known.values())
        for number, value in texts.items():
            line, token = lines[number - 1], known.get(value) or json.dumps(_typed(value, numeric))
            if not (span := _json_values(line).get(name)):
                span, token = slice(*[line.rindex("}")] * 2), f", {json.dumps(name)}: {token}"
            lines[number - 1] = line[: span.start] + token + line[span.stop :]
    return iter(lines)


def _json_values(line: str) -> dict[str, slice]:
    """Where each of the object's own values stands."""
    spans, at, key = {}, 0, re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
    while found := key.match(line, at):
        at = json.JSONDecoder().raw_decode(line, found.end())[1]
        spans[json.loads(found[1]).strip()] = slice(found.end(), at)
    return spans


def _workbook(table: Table, changes: Changes, target: str) -> bytes:
    with table_sheet(table.path, [target]) as (sheet, _):
        rows = iter(sheet.values)
        above = [[*map(cell_text, row)] for row in islice(rows, table.cells.index[0] - 1)]
        place = _column_finder(above)
        columns = [place(name) for name in changes]
        # So that a class stays a number or a truth value, if it is one in the other rows.
        typed = {cell_text(v): v for row in rows for c in columns for v in row[c : c + 1]}
        numeric = any(isinstance(value, int | float) for value in typed.values())
        values = {
            number: {
                column: typed.get(text, _typed(text, numeric)) for column, text in texts.items()
            }
            for number, texts in _by_line(changes, place).items()
        }
        return with_cells(table.path, sheet, values)


def _parquet(table: Table, changes: Changes) -> bytes:
    from pyarrow import parquet

    whole = parquet.read_table(table.path)
    for name, texts in changes.items():
        at = [column.strip() for column in whole.column_names].index(name)
        column, field = _changed_column(whole[at], texts), whole.field(at)
        whole = whole.set_column(at, field.with_type(column.type), column)
        if column.type != field.type and (described := whole.schema.pandas_metadata):
            # pandas would force the column back into its old type.
            described["columns"] = [c for c in described["columns"] if c["name"] != field.name]
            metadata = whole.schema.metadata | {b"pandas": json.dumps(described)}
            whole = whole.replace_schema_metadata(metadata)
    parquet.write_table(whole, file := BytesIO())
    return file.getvalue()


def _changed_column(old: pa.ChunkedArray, texts: Mapping[int, str]) -> pa.ChunkedArray:
    """In the column's own type, or in a wider one if that cannot hold the new values."""
    kind, order = old.type, np.arange(len(old))
    order[list(texts)] = len(old) + np.arange(len(texts))
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    added = pa.array([str(_typed(text, numeric)) for text in texts.values()], pa.string())
    wider = [pa.int64()] * pa.types.is_integer(kind) + [pa.float64()] * numeric
    for new in [kind, *wider]:
        with suppress(pa.ArrowException):
            return pa.chunked_array([*old.cast(new).chunks, added.cast(new)]).take(order)
    column = pa.chunked_array([*old.cast(pa.string()).chunks, added]).take(order)
    return column.cast(kind) if pa.types.is_string_view(kind) else column


def _arrays(table: Table, changes: Changes) -> bytes:
    with np.load(table.path, allow_pickle=False) as file:
        arrays = dict(file)
    for name, texts in changes.items():
        old, values = arrays[name], arrays[name].ravel().tolist()
        typed = dict(zip(as_text(table.cells[name]), values, strict=True))
        for row, text in texts.items():
            values[row] = typed.get(text, _typed(text, old.dtype.kind != "U"))
        new = np.array(values).reshape(old.shape)
        with np.errstate(all="ignore"):
            if new.dtype.kind in "iuf" and np.allclose(new.astype(old.dtype), new, 1e-7, 0, True):
                new = new.astype(old.dtype)
        arrays[name] = new.astype(float) if new.dtype == object else new
    np.savez(copy := BytesIO(), **arrays)
    return copy.getvalue()


def _typed(text: str, numeric: bool) -> str | float:
    """In a column of numbers, a number is written as one."""
    if not (numeric and re.fullmatch(r"-?\d+([.,]\d+)?(e[+-]\d+)?", text)):
        return text
    return int(text) if text.lstrip("-").isdigit() else float(text.replace(",", "."))


def _column_finder(above: Sequence[Sequence[str]]) -> Callable[[str], int]:
    """`above` are the lines before the data, so the last that has a name is the header."""
    places = {cell.strip(): column for row in above for column, cell in enumerate(row)}
    return lambda name: places.get(name, 0)  # Only the first column may lack a name.


def _by_line(changes: Changes, place: Callable[[str], int]) -> dict[int, dict[int, Any]]:
    lines: dict[int, dict[int, Any]] = {}
    for name, texts in changes.items():
        for number, text in texts.items():
            lines.setdefault(number, {})[place(name)] = text
    return lines
