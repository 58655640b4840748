"""Cells as numbers: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 12%, and (12) or 12- for −12."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from endebias.data.cells.categories import MISSING
from endebias.data.table import TEXT, Table, folded

NO_NUMBER = MISSING | {"-", "–", "—", ".", "none"}  # which elsewhere may be categories
MARKS = {"point": ".", "comma": ","}
OTHER = {".": ",", ",": "."}
LARGEST = 1e30  # single precision must hold it


def evident_decimal(cells: pd.DataFrame) -> str | None:
    """The decimal mark that the first rows show beyond doubt, if they show just one."""
    text = cells.head(max(20_000 // max(cells.shape[1], 1), 1)).select_dtypes("string")
    sample = pd.Series(text.to_numpy().ravel(), dtype=TEXT)
    shown = [
        mark
        for mark, other in OTHER.items()
        if sample.str.fullmatch(
            rf"-?(?:\d+[{mark}](?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}|\d+[{other}]\d{{3}})[{mark}]\d+)"
        ).any()
    ]
    return shown[0] if len(shown) == 1 else None


def parse_numbers(table: Table, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value or NaN, and which cells hold something other than a number."""
    if cells.dtype != TEXT:
        return cells.to_numpy(float), np.zeros(len(cells), bool)
    if table.decimal == ".":
        with suppress(pa.ArrowInvalid):  # Most columns are plain, and this is many times quicker.
            plain = pa.array(cells.array).cast(pa.float64())
            return plain.to_numpy(zero_copy_only=False), np.zeros(len(cells), bool)
    which, distinct = cells.factorize()
    text = pd.Series(distinct).str.lower()
    if text.str.contains("[^ -~]").any():
        text = text.map(folded).astype(TEXT).str.replace("−", "-")
    blank = text.isin(NO_NUMBER).to_numpy(bool)
    text = text.str.replace(r"^(?:\((.+)\)|(.+)-)$", r"-\1\2", regex=True)

    usual = table.decimal or "."
    values = _read(text, usual)
    if not table.decimal or np.isnan(values[~blank]).any():
        other = _read(text, OTHER[usual])
        lead = np.isnan(other).sum() - np.isnan(values).sum()
        differ = np.abs(values - other) > 0
        if lead < 0:
            values = other
        elif not lead and not table.decimal and differ.any():
            problem = "may hold a decimal mark or thousands. Give --decimal point or comma."
            raise table.cell_error(cells, differ[which], problem)
    return values[which], (np.isnan(values) & ~blank)[which]


def numbers(table: Table, cells: pd.Series, advice: str = "Correct or empty it.") -> np.ndarray:
    """Each cell's value, or NaN if it is missing. Anything else is refused."""
    values, unreadable = parse_numbers(table, cells)
    refuse_unusable(table, cells, values, unreadable, advice)
    return values


def refuse_unusable(
    table: Table, cells: pd.Series, values: np.ndarray, unreadable: np.ndarray, advice: str
) -> None:
    if (wrong := unreadable | (np.abs(values) > LARGEST)).any():
        raise table.cell_error(cells, wrong, f"is not a usable number. {advice}")


def _read(text: pd.Series, mark: str) -> np.ndarray:
    between = f"[{OTHER[mark]} '\N{RIGHT SINGLE QUOTATION MARK}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{between}\d{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
    number = number.replace(r"\d", "[0-9]")  # Python's \d takes the digits of every script.
    valid = text.str.fullmatch(rf"(?:[+-]?(?:[$€£¥] ?)?|[$€£¥]-){number}(?: ?[$€£¥%])?")
    digits = text.where(valid).str.replace(rf"{between}|[$€£¥%+]", "", regex=True)
    values = digits.str.replace(",", ".").astype("float64[pyarrow]")
    percent = text.str.endswith("%").to_numpy(bool)
    return values.to_numpy(float, na_value=np.nan) / np.where(percent, 100, 1)
