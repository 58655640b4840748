"""Cells as dates: 2024-03-01, 1.3.2024, 3/1/24, 1 Mar 2024 or March 1, 2024, and any time."""

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|\d\d?[ -]{MONTH}[ -]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})(?:[ t].*)?"
)
DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"
ZONE = r"(:\d\d(?:\.\d+)?(?: ?[ap]m)?) ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)$"


def are_dates(cells: pd.Series) -> np.ndarray:
    return as_text(cells).str.lower().str.fullmatch(DATE).to_numpy(bool)


def day_orders(cells: pd.Series) -> set[bool]:
    """The answers to "does the day come first?" that the cells allow. Empty if none raises it."""
    parts = pd.Series(as_text(cells).unique()).str.extract(DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first == second).all():
        return set()
    shown = {order for order, day in ((True, first), (False, second)) if (day > 12).any()}
    return shown or ({True} if (parts[1] == ".").all() else {True, False})


def seconds(cells: pd.Series, day_first: bool | None) -> np.ndarray:
    """Since 1970 on the local clock, or NaN."""
    which, distinct = as_text(cells).factorize()
    texts = pd.Series(distinct).str.lower().str.replace(ZONE, r"\1", regex=True).str.upper()
    texts = texts.where(are_dates(texts))
    if day_first:
        texts = texts.str.replace(DAY_AND_MONTH, r"\3/\1/", regex=True)
    times = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
    since = times.dt.as_unit("s") - pd.Timestamp(0, tz="UTC").as_unit("s")
    return since.dt.total_seconds().to_numpy(float)[which]
