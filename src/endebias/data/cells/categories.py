"""Cells as categories. Spellings of one value count as one."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from endebias.core.notices import listed, notice
from endebias.data.table import TEXT, folded

MISSING = {
    "", "?", "na", "n/a", "nan", "null", "<na>",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
}  # fmt: skip


def identity(text: str) -> str:
    """What Yes, YES and yes. share, or 1 and 1.0."""
    if len(text) == 1:  # Classes of letters may differ by case alone.
        return text
    return re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", folded(text))


def as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        return cells.astype(TEXT).fillna("").str.removesuffix(".0")
    return cells.astype(TEXT)


def _missing(texts: Collection[str], literal: bool) -> set[str]:
    """Those that stand for no value. Among codes such as EU and SA, NA is a code too."""
    if literal:
        return {""}
    found = {text for text in texts if folded(text) in MISSING}
    others = [text for text in texts if text not in found]
    capitals = {text for text in others if text.isupper()}
    short = all(re.fullmatch("[A-Za-z]{2,5}", text) for text in others)
    if short and len(capitals) > 1 and min(map(len, capitals)) == 2 and "YES" not in capitals:
        found -= {text for text in found if folded(text) == "na"}
    return found


def categories(cells: pd.Series, literal: bool = False) -> list[str]:
    """The commonest spelling of each value, in a fixed order. A missing value is ''."""
    spellings: dict[str, list[str]] = {}
    counts = as_text(cells).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    missing = _missing(counts.index, literal)
    if not literal and "NA" in counts.index and "NA" not in missing:
        notice(f"In {cells.name!r}, NA is read as a code. If it means no value, give --missing NA.")
    for text in counts.index:
        spellings.setdefault("" if text in missing else identity(text), []).append(text)
    if merged := [text for key, texts in spellings.items() if key for text in texts[1:]]:
        usual = [spellings[identity(text)][0] for text in merged]
        notice(f"In {cells.name!r}, read {listed(merged)} as {listed(usual)}.")
    keys = sorted(spellings, key=lambda key: key.zfill(20) if key.isdecimal() else key)
    return [spellings[key][0] if key else "" for key in keys]


def codes(cells: pd.Series, known: Sequence[str]) -> np.ndarray:
    """Each cell's position in `known`, or −1. NA is the missing value, unless it is known."""
    position = {identity(text): index for index, text in enumerate(known)}
    position = dict.fromkeys(MISSING, position.get("", -1)) | position
    which, distinct = as_text(cells).factorize()
    return np.array([position.get(identity(text), -1) for text in distinct], int)[which]


def is_missing(cells: pd.Series, literal: bool = False) -> np.ndarray:
    if cells.dtype != TEXT:
        return cells.isna().to_numpy()
    return cells.isin(_missing(cells.unique(), literal)).to_numpy(bool)
