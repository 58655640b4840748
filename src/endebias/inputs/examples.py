"""Labelled rows: a table with its target and its groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.inputs import BACKBONE
from endebias.inputs.categories import categories, codes, is_missing
from endebias.inputs.limits import check_limit
from endebias.inputs.notices import counted, listed, notice
from endebias.inputs.numbers import numbers, parse_numbers
from endebias.inputs.reading import read_table
from endebias.inputs.roles import Roles, assign_roles
from endebias.inputs.table import Table

FEWEST_IN_CLASS = 5
MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class Coded:
    """A column of categories, as positions in `names`."""

    column: str
    names: list[str]
    codes: np.ndarray


@dataclass(frozen=True)
class Examples:
    whole: Table
    rows: np.ndarray  # the positions in `whole` that have a label
    table: Table  # those rows
    target: str
    y: np.ndarray  # positions in `classes`, or the values of a regression
    classes: list[str] | None
    attributes: list[Coded]

    @property
    def group(self) -> Coded | None:
        return combined(self.attributes)

    @property
    def labels(self) -> np.ndarray:
        """Each row's class, by name."""
        return np.array(self.classes, object)[self.y]

    def roles(
        self,
        ignore: Sequence[str],
        categorical: Sequence[str],
        backbone: str = BACKBONE,
        rows: np.ndarray | None = None,
    ) -> Roles:
        """The other columns' roles, learnt from `rows` or from all. The group is not an input."""
        skip = [self.target, *(str(self.table.column(name).name) for name in ignore)]
        skip += [attribute.column for attribute in self.attributes]
        table = self.table if rows is None else self.table.take(rows)
        return assign_roles(table, skip, categorical, backbone)

    def describe(self) -> list[str]:
        kind = f"the classes {listed(self.classes, 10)}" if self.classes else "a quantity"
        lines = [f"Target: {self.target!r}, with {kind}, in {counted(len(self.y), 'row')}"]
        if self.group:
            lines.append(f"Group, not an input: {self.group.column!r} ({listed(self.group.names)})")
        return lines


def read_examples(
    path: Path, target: str | None, groups: Sequence[str], task: str | None, decimal: str | None
) -> Examples:
    """Rows to learn from. Without a `task`, the target's values decide, if they can."""
    whole = read_table(path, [target] if target else [], decimal)
    name = whole.target if path.is_dir() else target or whole.target
    if name is None:
        raise EndebiasError(f"Give --target, one of {listed(whole.cells, 30)}.")
    rows = labelled_rows(whole, name)
    table = whole if len(rows) == len(whole) else whole.take(rows)
    cells = table.column(name)
    attributes = read_attributes(table, groups, "to learn from")
    if cells.name in [attribute.column for attribute in attributes]:
        raise EndebiasError(f"{cells.name!r} cannot be both the target and the group.")

    if (task or _evident_task(table, cells)) == "regression":
        y, classes = quantities(table, cells), None
        if len(y) < FEWEST_IN_CLASS or not np.ptp(y):
            raise EndebiasError(f"{cells.name!r} needs {FEWEST_IN_CLASS} rows, not all equal.")
    else:
        y, classes = _classes(table, cells)
    return Examples(whole, rows, table, str(cells.name), y, classes, attributes)


def labelled_rows(table: Table, target: str) -> np.ndarray:
    cells = table.column(target)
    missing = is_missing(cells)
    if missing.all():
        where = "a subfolder for each class" if table.path.is_dir() else f"labels in {cells.name!r}"
        raise EndebiasError(f"No row has a label: {table.path} needs {where}.")
    if missing.any():
        places = f"{cells.index.name} {listed(cells.index[missing])}"
        if table.path.is_dir():
            places = listed(table.cells.image[missing])
        notice(f"Left out {counted(missing.sum(), 'row')} without a label: {places}.")
    return np.flatnonzero(~missing)


def quantities(table: Table, cells: pd.Series) -> np.ndarray:
    values = numbers(table, cells, "A regression needs one in every row.")
    if np.isnan(values).any():
        raise table.cell_error(cells, np.isnan(values), "is not a number. Correct or empty it.")
    return values


def read_attributes(table: Table, columns: Sequence[str], purpose: str) -> list[Coded]:
    attributes = []
    for name in dict.fromkeys(str(table.column(column).name) for column in columns):
        values = categories(table.cells[name])
        names = [text or "(missing)" for text in values]
        attributes.append(Coded(name, names, codes(table.cells[name], values)))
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
    return Coded(" & ".join(part.column for part in attributes), names, which.ravel())


def _evident_task(table: Table, cells: pd.Series) -> str:
    if table.path.is_dir():
        return "classification"
    values, unreadable = parse_numbers(table, cells)
    distinct = np.unique(values[~np.isnan(values)])
    whole = bool((distinct == distinct.round()).all())
    if unreadable.mean() > 0.5 or len(distinct) <= (MOST_NUMBERED_CLASSES if whole else 2):
        return "classification"
    if _rarely_repeats(cells) or (not whole and len(distinct) > MOST_NUMBERED_CLASSES):
        return "regression"
    raise EndebiasError(
        f"The target {cells.name!r} holds {len(distinct):,} different numbers, which may be "
        "classes or a quantity. Give --task classification or regression."
    )


def _rarely_repeats(cells: pd.Series) -> bool:
    counts = cells.value_counts()
    return len(counts) > MOST_NUMBERED_CLASSES and counts.median() < FEWEST_IN_CLASS


def _classes(table: Table, cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    if _rarely_repeats(cells):
        raise EndebiasError(
            f"{cells.name!r} has {cells.nunique():,} different values in {len(cells):,} rows, like "
            f"a quantity or an identifier. Classes need {FEWEST_IN_CLASS} rows each."
        )
    classes = categories(cells)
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
