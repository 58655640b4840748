"""What the labels are: classes or a quantity, in which rows, from which annotators."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import as_text, categories, codes, identity, is_missing
from endebias.data.cells.numbers import numbers, parse_numbers
from endebias.data.table import Table

UNKNOWN = -1  # in place of a class, a group or a person
FEWEST_IN_CLASS = 5
MOST_NUMBERED_CLASSES = 20


def target_of(table: Table, target: str | None) -> str:
    name = table.target if table.path.is_dir() else target or table.target
    if name is None:
        raise EndebiasError(f"Give --target, one of {listed(table.cells, 30)}.")
    return name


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


def labelled_rows(
    table: Table,
    names: Sequence[str],
    known: Sequence[str] = (),
    checked: np.ndarray | bool = False,
) -> np.ndarray:
    """Those with a check, or a label in any of the columns. A `known` class is never a gap."""
    columns = [table.column(name) for name in names]
    gaps = [is_missing(cells, table.literal) for cells in columns]
    if len(known):
        gaps = [gap & (codes(cells, known) < 0) for gap, cells in zip(gaps, columns, strict=True)]
    cells, missing = columns[0], np.all(gaps, axis=0) & np.logical_not(checked)
    if missing.all():
        where = "a subfolder for each class" if table.path.is_dir() else f"labels in {cells.name!r}"
        raise EndebiasError(f"No row has a label: {table.path} needs {where}.")
    if missing.any():
        places = f"{cells.index.name} {listed(cells.index[missing])}"
        if table.path.is_dir():
            places = listed(table.cells.image[missing])
        spelt = [text for text in as_text(cells[missing]).unique() if text]
        advice = f" If {listed(spelt)} is a class, say with --missing what is not." if spelt else ""
        notice(f"Left out {counted(missing.sum(), 'row')} without a label: {places}.{advice}")
    return np.flatnonzero(~missing)


def read_votes(table: Table, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Rows × annotators, as positions in the classes or `UNKNOWN`; and the classes."""
    stacked = pd.concat([as_text(table.cells[name]) for name in names]).rename(names[0])
    given = ~is_missing(stacked, table.literal)
    classes = categories(stacked[given], literal=True)
    if not all(name.isdecimal() for name in classes):
        classes.sort()  # as scikit-learn has them
    _refuse_several_labels(table, stacked[given], classes)
    votes = np.where(given, codes(stacked, classes), UNKNOWN).astype(np.int32)
    return votes.reshape(len(names), -1).T, classes


def first_votes(votes: np.ndarray) -> np.ndarray:
    return votes[np.arange(len(votes)), (votes >= 0).argmax(axis=1)]


def quantities(table: Table, cells: pd.Series) -> np.ndarray:
    values = numbers(table, cells, "A regression needs one in every row.")
    if np.isnan(values).any():
        raise table.cell_error(cells, np.isnan(values), "is not a number. Correct or empty it.")
    return values


def _refuse_several_labels(table: Table, cells: pd.Series, classes: list[str]) -> None:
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
