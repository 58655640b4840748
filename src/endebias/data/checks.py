"""The true classes and values of the rows that somebody checked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.labels import FEWEST_IN_CLASS
from endebias.data.table import TEXT, Table, folded

FEWEST_TO_DOUBT = 20  # checks
MOST_MISTYPED = 2  # characters


def class_codes(cells: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Also of a class that we wrote with an apostrophe, for a spreadsheet's sake."""
    found = codes(cells, classes)
    escaped = (found < 0) & as_text(cells).str.startswith("'").to_numpy(bool)
    found[escaped] = codes(as_text(cells)[escaped].map(typed_text).astype(TEXT), classes)
    return found


def checked_classes(table: Table, cells: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Positions in `classes`, and −1 in the rows that nobody checked."""
    found = class_codes(cells, classes)
    if (strange := (found < 0) & ~is_missing(cells, table.literal)).any():
        problem = f"is not among the classes {listed(classes, 10)}."
        raise table.cell_error(cells, strange, problem)
    return found


def new_classes(table: Table, cells: pd.Series, classes: Sequence[str]) -> list[str]:
    """Those that only the checks name. A likely misspelling of a class is refused."""
    known = class_codes(cells, classes) >= 0
    strange = ~known & ~is_missing(cells, table.literal)
    # Many checks that never name a class are something else, such as a flag.
    if not strange.any() or (not known.any() and strange.sum() >= FEWEST_IN_CLASS):
        return []
    texts = as_text(cells).map(typed_text)
    found = categories(texts[strange], literal=True)
    for name in found:
        if meant := likely_meant(name, [*classes, *found[: found.index(name)]]):
            problem = (
                f"is not among the classes {listed(classes, 10)}. Did you mean {meant!r}? If it "
                "is a class of its own, give one of its rows that label."
            )
            raise table.cell_error(cells, (texts == name).to_numpy(bool), problem)
    notice(f"The checks name {listed(found)}, which no label does. The model learns it as a class.")
    return found


def likely_meant(name: str, classes: Sequence[str]) -> str | None:
    """Names that differ in a number or a prefix, as inactive and active, are no misspellings."""
    digits, typed = re.findall(r"\d+", name), folded(name)
    alike = {folded(each): each for each in classes if re.findall(r"\d+", each) == digits}

    def mistyped(known: str) -> bool:
        short, long = sorted((typed, known), key=len)
        kept = sum(block.size for block in SequenceMatcher(None, short, long).get_matching_blocks())
        return len(long) - kept <= MOST_MISTYPED and not long[2:].endswith(short)

    close = filter(mistyped, get_close_matches(typed, alike, cutoff=0.65))
    nearest = [*close, *(each for each in alike if each.startswith(typed))]
    return alike[nearest[0]] if nearest else None


def refuse_flag(name: str, checked: np.ndarray, labels: np.ndarray) -> None:
    """A flag that says "reviewed" can look like classes, but meets the labels only by chance.

    True checks may too, where only doubtful rows were checked. But those neither fill the
    column nor all give one class. Both arrays hold positions in the classes, or −1.
    """
    both = (checked >= 0) & (labels >= 0)
    if both.sum() < FEWEST_TO_DOUBT:
        return
    if both.sum() <= 0.9 * (labels >= 0).sum() and np.ptp(checked[both]):
        return
    shares = np.bincount(labels[labels >= 0], minlength=checked.max() + 1) / (labels >= 0).sum()
    chance, agreed = shares[checked[both]], (checked == labels)[both].sum()
    excess, most = agreed - chance.sum(), (1 - chance).sum()
    spread = np.sqrt((chance * (1 - chance)).sum())
    if most >= 10 and abs(excess) <= min(3 * spread, 0.4 * most):
        raise EndebiasError(
            f"The checks in {name!r} are unrelated to the labels: {agreed:,} of {both.sum():,} "
            f"agree, and {chance.sum():,.0f} would by chance. --verified takes a column with the "
            "true class of each checked row, and not a flag that it was checked."
        )


def checked_values(table: Table, cells: pd.Series, labels: np.ndarray) -> np.ndarray:
    """A quantity's, with NaN in the rows that nobody checked."""
    checked = numbers(table, cells, "Give the right value, or nothing.")
    marked = checked == 1
    only_marks = np.isin(checked[~np.isnan(checked)], (0, 1)).all()
    if only_marks and marked.sum() >= FEWEST_IN_CLASS and (labels[marked] != 1).mean() > 0.5:
        raise EndebiasError(
            f"{cells.name!r} takes each checked row's value, not a mask of those rows."
        )
    return checked
