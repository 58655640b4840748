"""Labelled rows: a table with its target and its groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.cells.numbers import numbers
from endebias.data.columns.embedded import Networks
from endebias.data.columns.roles import Roles, assign_roles
from endebias.data.limits import check_limit
from endebias.data.table import Table
from endebias.data.targets import FEWEST_IN_CLASS, evident_task, read_classes


@dataclass(frozen=True)
class Coded:
    """A column of categories, as positions in `names`."""

    column: str
    names: list[str]
    codes: np.ndarray
    unknown: np.ndarray | bool = False  # where the value is missing


@dataclass(frozen=True)
class Examples:
    whole: Table
    rows: np.ndarray  # the positions in `whole` that have a label
    table: Table  # those rows
    label_columns: list[str]  # the target, then any further annotators
    votes: (
        np.ndarray
    )  # rows × those columns: positions in `classes` or −1, or a regression's values
    classes: list[str] | None
    attributes: list[Coded]

    @property
    def target(self) -> str:
        return self.label_columns[0]

    @property
    def y(self) -> np.ndarray:
        """Each row's first label."""
        first = (self.votes >= 0).argmax(axis=1) if self.classes else 0
        return self.votes[np.arange(len(self.votes)), first]

    @property
    def group(self) -> Coded | None:
        return combined(self.attributes)

    def roles(
        self,
        ignore: Sequence[str],
        categorical: Sequence[str],
        networks: Networks | None = None,
        rows: np.ndarray | None = None,
        group_is_input: bool = False,
        prose: Sequence[str] = (),
        measured: Sequence[str] = (),
    ) -> Roles:
        """The other columns' roles, learnt from `rows` or from all."""
        skip = [*self.label_columns, *(str(self.table.column(name).name) for name in ignore)]
        skip += [attribute.column for attribute in self.attributes if not group_is_input]
        table = self.table if rows is None else self.table.take(rows)
        return assign_roles(table, skip, categorical, networks or Networks(), prose, measured)

    def describe(self) -> list[str]:
        kind = f"the classes {listed(self.classes, 10)}" if self.classes else "a quantity"
        lines = [
            f"Target: {listed(self.label_columns)}, with {kind}, in {counted(len(self.y), 'row')}"
        ]
        if group := self.group:
            lines.append(f"Group, not an input: {group.column!r} ({listed(group.names)})")
        return lines


def target_of(table: Table, target: str | None) -> str:
    name = table.target if table.path.is_dir() else target or table.target
    if name is None:
        raise EndebiasError(f"Give --target, one of {listed(table.cells, 30)}.")
    return name


def examples_of(
    whole: Table, label_columns: Sequence[str], groups: Sequence[str], task: str | None
) -> Examples:
    """Rows to learn from. Without a `task`, the target's values decide, if they can."""
    names = list(dict.fromkeys(str(whole.column(name).name) for name in label_columns))
    rows = labelled_rows(whole, names)
    table = whole if len(rows) == len(whole) else whole.take(rows)
    attributes = read_attributes(table, groups, "to learn from")
    for name in set(names) & {attribute.column for attribute in attributes}:
        raise EndebiasError(f"{name!r} cannot be both the target and the group.")

    cells = table.cells[names[0]]
    if len(names) == 1 and (task or evident_task(table, cells)) == "regression":
        values = quantities(table, cells)
        if len(values) < FEWEST_IN_CLASS or not np.ptp(values):
            raise EndebiasError(f"{cells.name!r} needs {FEWEST_IN_CLASS} rows, not all equal.")
        return Examples(whole, rows, table, names, values[:, None], None, attributes)
    stacked = pd.concat([as_text(table.cells[name]) for name in names]).rename(names[0])
    given, votes = ~is_missing(stacked, table.literal), np.full(len(stacked), -1)
    votes[given], classes = read_classes(table, stacked[given])
    return Examples(whole, rows, table, names, votes.reshape(len(names), -1).T, classes, attributes)


def labelled_rows(table: Table, names: Sequence[str], known: Sequence[str] = ()) -> np.ndarray:
    """Those with a label in any of the columns. A `known` class is one, however it is spelt."""
    columns = [table.column(name) for name in names]
    gaps = [is_missing(cells, table.literal) & (codes(cells, known) < 0) for cells in columns]
    cells, missing = columns[0], np.all(gaps, axis=0)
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


def quantities(table: Table, cells: pd.Series) -> np.ndarray:
    values = numbers(table, cells, "A regression needs one in every row.")
    if np.isnan(values).any():
        raise table.cell_error(cells, np.isnan(values), "is not a number. Correct or empty it.")
    return values


def read_attributes(table: Table, columns: Sequence[str], purpose: str) -> list[Coded]:
    attributes = []
    for name in dict.fromkeys(str(table.column(column).name) for column in columns):
        values = categories(table.cells[name], table.literal)
        which = codes(table.cells[name], values)
        names = [text or "(missing)" for text in values]
        attributes.append(Coded(name, names, which, np.array(values)[which] == ""))
    if group := combined(attributes):
        check_limit(f"The column {group.column!r}", len(group.names), f"groups {purpose}")
    return attributes


def combined(attributes: Sequence[Coded]) -> Coded | None:
    """The combinations of values that occur."""
    if len(attributes) < 2:
        return attributes[0] if attributes else None
    found, which = np.unique([part.codes for part in attributes], axis=1, return_inverse=True)
    values = [np.array(part.names)[row] for part, row in zip(attributes, found, strict=True)]
    names = [" & ".join(parts) for parts in zip(*values, strict=True)]
    return Coded(
        " & ".join(part.column for part in attributes),
        names,
        which.ravel(),
        reduce(np.logical_or, (part.unknown for part in attributes)),
    )
