"""A hash of what each row says, however it is spelt.

Decisions files hold these hashes, so nothing here may change its result.
"""

from collections.abc import Collection, Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd

from endebias.data.cells.categories import MISSING, as_text
from endebias.data.cells.numbers import parse_numbers
from endebias.data.formats.header import is_row_counter
from endebias.data.table import TEXT, Table, folded

DAY_AND_MONTH = r"(\d\d?)([-/.])(\d\d?)[-/.]\d\d(?:\d\d)?"
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|{DAY_AND_MONTH}|\d\d?[ -][A-Za-z]{{3,9}}[ -]\d{{2,4}}"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})(?:[ T]\d\d?:\d\d.{0,20})?"
)


def row_hashes(table: Table, without: Collection[str]) -> np.ndarray:
    """The sum of the cells' hashes, so the order of the columns plays no part."""
    total = np.zeros(len(table), np.uint64)
    if table.array is not None:
        total += _digests(row.astype("<f4").tobytes() for row in table.array)
    for name, cells in table.cells.items():
        if name not in without and not is_row_counter(str(name)):
            total += cell_hashes(table, cells)
    return total


def cell_hashes(table: Table, cells: pd.Series) -> np.ndarray:
    """Of the column's name and each value. A missing value gives 0."""
    name = _digests([folded(str(cells.name).replace("_", " ")).encode()])
    values = value_hashes(table, cells)
    mixed = values ^ name
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.where(values == 0, values, mixed ^ (mixed >> np.uint64(31)))


def value_hashes(table: Table, cells: pd.Series) -> np.ndarray:
    """Equal for the spellings of one number, date or text, and 0 for a missing value."""
    which, found = cells.factorize(use_na_sentinel=False)
    distinct = pd.Series(found, name=cells.name)
    if is_words := distinct.dtype == TEXT:
        distinct = distinct.str.replace(r"^'([=@+-])", r"\1", regex=True)  # as we escape formulas
    values, is_text = parse_numbers(Table(table.path, table.cells, table.decimal or ","), distinct)
    if is_words:
        is_text = np.isnan(values) & ~distinct.str.lower().isin(MISSING).to_numpy(bool)
    if distinct.dtype.kind != "f":  # A double would drop the last digits of a long id.
        is_text = is_text | as_text(distinct).str.fullmatch(r"\d{16,}").to_numpy(bool)
    hashes = np.where(np.isnan(values), np.uint64(0), ~_rounded(values).view(np.uint64))
    if is_text.any():
        texts = _dates_alike(as_text(distinct[is_text]))
        hashes[is_text] = _digests(folded(text).encode() for text in texts)
    return hashes[which]


def _rounded(values: np.ndarray) -> np.ndarray:
    """To six digits or to cents, whichever is finer: a spreadsheet saves about ten."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(5 - np.floor(np.log10(np.abs(values))), 2, 22)
        # The first rounding removes the noise of binary fractions, which would tip a tie.
        rounded = np.round(np.round(values * scale, 3)) / scale
    return np.where(np.abs(values) < 1e13, rounded, values) + 0.0  # −0 is 0


def _dates_alike(texts: pd.Series) -> pd.Series:
    dates = texts[texts.str.fullmatch(DATE)]
    if dates.empty:
        return texts
    first, mark, second = (part for _, part in dates.str.extract(f"^{DAY_AND_MONTH}").items())
    day_first = (first.astype(float) > 12).any() or (
        (mark == ".").any() and not (second.astype(float) > 12).any()
    )
    times = pd.to_datetime(dates, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    spelt = times.dropna().dt.strftime("%Y-%m-%d %H:%M:%S.%f").astype(TEXT)
    return spelt.reindex(texts.index).fillna(texts)


def _digests(contents: Iterable[bytes]) -> np.ndarray:
    joined = b"".join(blake2b(content, digest_size=8).digest() for content in contents)
    return np.frombuffer(joined, "<u8")
