"""Labels beyond the target: annotators in long rows, and the classes of checked rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.limits import check_limit
from endebias.data.table import TEXT, Table


def item_numbers(table: Table, item: str) -> np.ndarray:
    """Each row's item, counted from 0 in the order in which they first appear."""
    return as_text(table.column(item)).factorize()[0]


def widened(table: Table, target: str, annotator: str, item: str) -> tuple[Table, list[str]]:
    """From a row for each label to a row for each item, with a column for each annotator."""
    labels, people, items = (as_text(table.column(name)) for name in (target, annotator, item))
    for cells in (people, items):
        if (gaps := is_missing(cells, table.literal)).any():
            raise table.cell_error(cells, gaps, "is missing, and each label needs one.")
    names, position = categories(people, table.literal), item_numbers(table, item)
    check_limit(table.path, len(names), "annotators")
    check_limit(table.path, len(names) * (position.max() + 1), "cells")
    who = codes(people, names)
    if (twice := pd.DataFrame({"who": who, "item": position}).duplicated().to_numpy()).any():
        raise table.cell_error(people, twice, f"has already labelled this {items.name!r}.")
    votes = np.full((position.max() + 1, len(names)), "", object)
    votes[position, who] = labels

    first = table.take(np.flatnonzero(~items.duplicated()))
    inputs = first.cells.drop(columns=[labels.name, people.name])
    columns = [f"{people.name} {name}" for name in names]
    wide = pd.concat([inputs, pd.DataFrame(votes, inputs.index, columns, dtype=TEXT)], axis=1)
    return replace(first, cells=wide), columns


def checked_classes(table: Table, cells: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Positions in `classes`, and −1 in the rows that nobody checked."""
    found = class_codes(cells, classes)
    if (strange := (found < 0) & ~is_missing(cells, table.literal)).any():
        problem = f"is not among the classes {listed(classes, 10)}."
        raise table.cell_error(cells, strange, problem)
    return found


def class_codes(cells: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Also of a class that we wrote with an apostrophe, for a spreadsheet's sake."""
    found = codes(cells, classes)
    return np.where(found < 0, codes(as_text(cells).map(typed_text), classes), found)


def doubt_unrelated(name: str, checked: np.ndarray, labels: np.ndarray) -> None:
    """A flag that says "reviewed" can look like classes, but meets the labels only by chance.

    True checks may too, where only doubtful rows were checked. But those neither fill the
    column nor all give one class. Both arrays hold positions in the classes, or −1.
    """
    both = (checked >= 0) & (labels >= 0)
    if both.sum() < 20:
        return
    shares = np.bincount(labels[labels >= 0], minlength=checked.max() + 1) / (labels >= 0).sum()
    chance, agreed = shares[checked[both]], (checked == labels)[both].sum()
    excess, most = agreed - chance.sum(), (1 - chance).sum()
    spread = np.sqrt((chance * (1 - chance)).sum())
    if most < 10 or abs(excess) > min(3 * spread, 0.4 * most):
        return
    doubt = (
        f"The checks in {name!r} are unrelated to the labels: {agreed:,} of {both.sum():,} agree, "
        f"and {chance.sum():,.0f} would by chance. --verified takes a column with the true class "
        "of each checked row, and not a flag that it was checked."
    )
    if both.sum() > 0.9 * (labels >= 0).sum() or not np.ptp(checked[both]):
        raise EndebiasError(doubt)
    notice(doubt)
