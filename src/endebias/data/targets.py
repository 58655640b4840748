"""What a column of labels holds: a quantity, or classes."""

import re

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.cells.categories import categories, codes, identity
from endebias.data.cells.numbers import parse_numbers
from endebias.data.limits import check_limit
from endebias.data.table import Table

FEWEST_IN_CLASS = 5
MOST_NUMBERED_CLASSES = 20


def evident_task(table: Table, cells: pd.Series) -> str:
    if table.path.is_dir():
        return "classification"
    values, unreadable = parse_numbers(table, cells)
    distinct = np.unique(values[~np.isnan(values)])
    whole = bool((distinct == distinct.round()).all())
    if unreadable.mean() > 0.5 or len(distinct) <= (MOST_NUMBERED_CLASSES if whole else 2):
        return "classification"
    if rarely_repeats(cells) or (not whole and len(distinct) > MOST_NUMBERED_CLASSES):
        return "regression"
    raise EndebiasError(
        f"The target {cells.name!r} holds {len(distinct):,} different numbers, which may be "
        "classes or a quantity. Give --task classification or regression."
    )


def rarely_repeats(cells: pd.Series) -> bool:
    counts = cells.value_counts()
    return len(counts) > MOST_NUMBERED_CLASSES and counts.median() < FEWEST_IN_CLASS


def read_classes(table: Table, cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    classes = categories(cells, literal=True)
    refuse_several_labels(table, cells, classes)
    if rarely_repeats(cells):
        raise EndebiasError(
            f"{cells.name!r} has {cells.nunique():,} different values in {len(cells):,} rows, like "
            f"a quantity or an identifier. Classes need {FEWEST_IN_CLASS} rows each."
        )
    if len(classes) < 2:
        raise EndebiasError(f"{cells.name!r} has only one class, {classes[0]!r}. It needs two.")
    check_limit(f"The target {cells.name!r}", len(classes), "classes")
    check_limit(table.path, len(cells) * len(classes), "probabilities (rows × classes)")
    y = codes(cells, classes)
    counts = np.bincount(y)
    if (small := counts < FEWEST_IN_CLASS).any():
        first = y[small[y].argmax()]
        others = f" {small.sum()} classes are that small." if small.sum() > 1 else ""
        raise table.cell_error(
            cells,
            y == first,
            f"is a class with too few rows: {counts[first]}, and each needs {FEWEST_IN_CLASS}."
            f"{others} Correct the label, merge the class or remove it.",
        )
    return y, classes


def refuse_several_labels(table: Table, cells: pd.Series, classes: list[str]) -> None:
    """A class such as "Hotels, cafés" is one label, unless its parts recur in other company."""
    parts = [
        frozenset(identity(part.strip(" []'\"")) for part in re.split("[;|,]", text))
        for text in classes
    ]
    alone = {word for words in parts if len(words) == 1 for word in words}
    seen: set[frozenset[str]] = set()
    for text, words in zip(classes, parts, strict=True):
        numeric = re.fullmatch(r"\d+,\d+", text)
        if len(words) > 1 and not numeric and (words <= alone or words in seen):
            problem = (
                "holds several labels, and each row needs exactly one. Make a yes-or-no column "
                "for each label, and run once for each."
            )
            raise table.cell_error(cells, (cells == text).to_numpy(bool), problem)
        seen.add(words)
