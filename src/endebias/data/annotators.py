"""Files with a line for each annotator's label, turned into a row for each item."""

from dataclasses import replace

import numpy as np
import pandas as pd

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


def varying_columns(table: Table, item: str) -> list[str]:
    """Those that differ between an item's lines, such as the seconds that an annotator took."""
    items = item_numbers(table, item)
    repeated = (np.bincount(items) > 1).sum()

    def differing(cells: pd.Series) -> int:
        texts = as_text(cells).str.lower()
        return (texts.where(texts != "").groupby(items).nunique() > 1).sum()

    return [str(name) for name, cells in table.cells.items() if differing(cells) > repeated / 10]
