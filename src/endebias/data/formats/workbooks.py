"""The sheet that holds a workbook's table, as values and as XML.

openpyxl shows either a formula or its value, and drops values and charts when it saves. So
formulas are checked, and cells are changed, in the sheet's own XML.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZipFile

from endebias.core.errors import EndebiasError
from endebias.data.formats.header import HEAD, names_any
from endebias.data.limits import check_limit

ROW, CELL, FORMULA, VALUE = (
    re.compile(rf"<((?:\w+:)?){tag}(\s[^>]*?)?(?:/>|>(.*?)</\1{tag}>)", re.DOTALL)
    for tag in ("row", "c", "f", "v")
)


@contextmanager
def table_sheet(path: Path, wanted: Sequence[str]) -> Iterator[tuple[Any, int]]:
    """The first visible sheet that names a `wanted` column, or else the first; and their number."""
    from openpyxl import load_workbook

    def has_header(sheet: Any) -> bool:
        sheet.reset_dimensions()  # Some programs write a wrong size.
        return any(names_any(map(str, row), wanted) for row in islice(sheet.values, HEAD))

    check_limit(path, path.stat().st_size, "bytes of workbook")
    with path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield max(sheets, key=has_header), len(sheets)


def refuse_uncomputed(path: Path, sheet: Any) -> None:
    """A program that writes formulas leaves their values out, or writes 0 and asks for them."""
    with ZipFile(path) as archive:
        xml = _xml(archive, sheet)
        books = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        asks = any(re.search(rb'fullCalcOnLoad="(1|true)"', book) for book in books)
    if not FORMULA.search(xml):
        return
    values = {}
    for cell in CELL.finditer(xml):
        if FORMULA.search(cell[3] or ""):
            value = VALUE.search(cell[3])
            is_text = value and _attribute(cell, "t") == "str"  # which may well be empty
            values[_attribute(cell, "r")] = (value and value[3]) or ("" if is_text else None)
    placeholders = asks and set(values.values()) == {"0"}
    if lacking := [place for place, value in values.items() if value is None or placeholders]:
        raise EndebiasError(
            f"{path}, cell {lacking[0]}: the workbook holds a formula, but not its computed value "
            f"({len(lacking):,} such in all). Open it in Excel or LibreOffice, and save it again."
        )


def with_cells(path: Path, sheet: Any, values: Mapping[int, Mapping[int, Any]]) -> bytes:
    """The workbook with these `values`, by row from 1 and by column from 0."""
    number = 0

    def changed(row: re.Match[str]) -> str:
        nonlocal number
        number = int(_attribute(row, "r") or number + 1)
        return _row(path, row, number, values[number]) if number in values else row[0]

    with ZipFile(path) as archive, ZipFile(copy := BytesIO(), "w") as out:
        xml = ROW.sub(changed, _xml(archive, sheet)).encode()
        for entry in archive.infolist():
            is_sheet = entry.filename == sheet._worksheet_path
            out.writestr(entry, xml if is_sheet else archive.read(entry))
    return copy.getvalue()


def _row(path: Path, row: re.Match[str], number: int, values: Mapping[int, Any]) -> str:
    from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

    cells, column, ns = {}, -1, row[1]
    for cell in CELL.finditer(row[3]):
        place = _attribute(cell, "r")
        column = coordinate_to_tuple(place)[1] - 1 if place else column + 1
        cells[column] = cell
    written = {column: cell[0] for column, cell in cells.items()}
    for column, value in values.items():
        place, old = f"{get_column_letter(column + 1)}{number}", cells.get(column)
        if old and FORMULA.search(old[0]):
            raise EndebiasError(
                f"{path}, cell {place}: the label is a formula, so it cannot be corrected in a "
                "workbook. Give --corrected a name that ends in .csv."
            )
        style = f' s="{s}"' if old and (s := _attribute(old, "s")) else ""
        if isinstance(value, int | float):
            kind, inside = "b" if isinstance(value, bool) else "n", f"<{ns}v>{value + 0}</{ns}v>"
        else:
            kind, inside = "inlineStr", f"<{ns}is><{ns}t>{escape(str(value))}</{ns}t></{ns}is>"
        written[column] = f'<{ns}c r="{place}"{style} t="{kind}">{inside}</{ns}c>'
    return f"<{ns}row{row[2] or ''}>{''.join(written[c] for c in sorted(written))}</{ns}row>"


def _xml(archive: ZipFile, sheet: Any) -> str:
    check_limit(archive.filename, archive.getinfo(sheet._worksheet_path).file_size, "bytes of text")
    return archive.read(sheet._worksheet_path).decode()


def _attribute(element: re.Match[str], name: str) -> str | None:
    found = re.search(rf"""\s{name}=["'](\w+)""", element[2] or "")
    return found[1] if found else None
