"""Labels beyond the target: annotators in long rows, and the classes of checked rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.errors import EndebiasError
from endebias.core.publishing import current
from endebias.inputs.categories import as_text, categories, codes, is_missing
from endebias.inputs.examples import Examples
from endebias.inputs.limits import check_limit
from endebias.inputs.notices import listed
from endebias.inputs.numbers import numbers
from endebias.inputs.reading import read_table
from endebias.inputs.table import TEXT, Table


def widened(table: Table, target: str, annotator: str, item: str) -> tuple[Table, list[str]]:
    """From a row for each label to a row for each item, with a column for each annotator."""
    labels, people, items = (as_text(table.column(name)) for name in (target, annotator, item))
    for cells in (people, items):
        if (gaps := is_missing(cells, table.literal)).any():
            raise table.cell_error(cells, gaps, "is missing, and each label needs one.")
    names, position = categories(people, table.literal), items.factorize()[0]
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
    found = codes(cells, classes)
    found = np.where(found < 0, codes(as_text(cells).map(typed_text), classes), found)
    if (strange := (found < 0) & ~is_missing(cells, table.literal)).any():
        problem = f"is not among the classes {listed(classes, 10)}."
        raise table.cell_error(cells, strange, problem)
    return found


def read_decisions(path: Path, examples: Examples, identifier: str | None) -> np.ndarray:
    """The checked class of each of the examples, from a file that the report wrote."""
    table, classes = read_table(current(path), ["checked"]), examples.classes or []
    if table.match("checked") is None:
        raise EndebiasError(f"{path} needs the columns row and checked, as the report writes them.")
    decided = checked_classes(table, table.column("checked"), classes)
    table, decided = table.take(np.flatnonzero(decided >= 0)), decided[decided >= 0]
    ids = as_text(examples.table.column(identifier)) if identifier else None
    if ids is not None and ids.is_unique and identifier != "row" and table.match(str(identifier)):
        keys = table.column(str(identifier))  # It still fits once the data has been sorted.
        rows = pd.Index(ids.map(typed_text)).get_indexer(as_text(keys).map(typed_text))
    else:
        keys = table.column("row")
        rows = pd.Index(examples.rows.astype(float)).get_indexer(numbers(table, keys))
    if (rows < 0).any():
        raise table.cell_error(keys, rows < 0, f"is no labelled row of {examples.table.path}.")
    if table.match("label"):
        then, now = checked_classes(table, table.column("label"), classes), examples.votes[rows]
        if (moved := ~((now == then[:, None]) | (now == decided[:, None])).any(axis=1)).any():
            problem = f"is not that row's label in {examples.table.path}. Has the data changed?"
            raise table.cell_error(table.column("label"), moved, problem)
    checked = np.full(len(examples.rows), -1)
    checked[rows] = decided
    if (torn := checked[rows] != decided).any():
        raise table.cell_error(keys, torn, "is decided twice, and differently.")
    return checked
