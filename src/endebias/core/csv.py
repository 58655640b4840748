"""CSV files in which text stays text."""

import re
from pathlib import Path

import pandas as pd

from endebias.core.files import write_text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    write_text(path, csv_text(frame))


def csv_text(frame: pd.DataFrame) -> str:
    """Numbers to six digits; text that a spreadsheet would run as a formula gets an apostrophe."""
    safe = frame.map(spreadsheet_text).rename(columns=spreadsheet_text)
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def spreadsheet_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A sign alone, or before an amount such as 2,511.22 or 0.7%, runs nothing.
    formula = re.match(r"[=@\t\r]|[+-](?![\d.,% $€£¥]*(\de[+-]?\d+)?\Z)", cell)
    # Older Pythons do not quote a lone carriage return, which would start a new row.
    return "'" * bool(formula) + cell.replace("\r", "\n")


def typed_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return re.sub(r"^'(?=[=@\t\n+-])", "", cell)
