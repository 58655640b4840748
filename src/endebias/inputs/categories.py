"""Cells as categories. Spellings of one value count as one."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from endebias.inputs.notices import listed, notice
from endebias.inputs.table import TEXT, folded

MISSING = {
    "", "?", "na", "n/a", "nan", "null", "<na>",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
}  # fmt: skip


def identity(text: str) -> str:
    """What Yes, YES and yes. share, or 1 and 1.0. It is empty for a missing value."""
    if len(text) == 1 and text not in MISSING:  # Classes of letters may differ by case alone.
        return text
    key = folded(text)
    return "" if key in MISSING else re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", key)


def as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        return cells.astype(TEXT).fillna("").str.removesuffix(".0")
    return cells.astype(TEXT)


def categories(cells: pd.Series) -> list[str]:
    """The commonest spelling of each value, in a fixed order. A missing value is ''."""
    spellings: dict[str, list[str]] = {}
    counts = as_text(cells).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    for text in counts.index:
        spellings.setdefault(identity(text), []).append(text)
    if merged := [text for key, texts in spellings.items() if key for text in texts[1:]]:
        usual = [spellings[identity(text)][0] for text in merged]
        notice(f"In {cells.name!r}, read {listed(merged)} as {listed(usual)}.")
    keys = sorted(spellings, key=lambda key: key.zfill(20) if key.isdecimal() else key)
    return [spellings[key][0] if key else "" for key in keys]


def codes(cells: pd.Series, known: Sequence[str]) -> np.ndarray:
    """Each cell's position in `known`, or −1."""
    position = {identity(text): index for index, text in enumerate(known)}
    which, distinct = as_text(cells).factorize()
    return np.array([position.get(identity(text), -1) for text in distinct], int)[which]


def is_missing(cells: pd.Series) -> np.ndarray:
    return cells.isna().to_numpy() if cells.dtype != TEXT else codes(cells, [""]) == 0
