"""What is known of a row besides its inputs and labels: its attributes, and whose it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.data.cells.categories import categories, codes
from endebias.data.labels import UNKNOWN
from endebias.data.limits import check_limit
from endebias.data.table import TEXT, Table


@dataclass(frozen=True)
class Coded:
    """A column of categories, as positions in `names`."""

    column: str
    names: list[str]
    codes: np.ndarray
    unknown: np.ndarray | bool = False  # where the value is missing


def read_attributes(table: Table, columns: Sequence[str], purpose: str) -> list[Coded]:
    attributes = []
    for name in dict.fromkeys(str(table.column(column).name) for column in columns):
        values = categories(table.cells[name], table.literal)
        which = codes(table.cells[name], values)
        names = [text or "(missing)" for text in values]
        attributes.append(Coded(name, names, which, np.array(values)[which] == ""))
    if group := combined(attributes):
        check_limit(
            f"The column {group.column!r}",
            len(group.names),
            f"groups {purpose}",
            "Bin a numeric attribute.",
        )
    return attributes


def combined(attributes: Sequence[Coded]) -> Coded | None:
    """The combinations of values that occur."""
    if len(attributes) < 2:
        return attributes[0] if attributes else None
    found, which = np.unique([part.codes for part in attributes], axis=1, return_inverse=True)
    values = [np.array(part.names)[row] for part, row in zip(attributes, found, strict=True)]
    names = [" & ".join(parts) for parts in zip(*values, strict=True)]
    return Coded(
        " & ".join(part.column for part in attributes if part.column),
        names,
        which.ravel(),
        reduce(np.logical_or, (part.unknown for part in attributes)),
    )


def read_groups(cells: pd.Series, literal: bool = False) -> np.ndarray:
    """A number for each row's person, site or period, or `UNKNOWN`."""
    if cells.dtype == TEXT:
        found = codes(cells, [name for name in categories(cells, literal) if name])
    else:
        found = pd.factorize(cells, sort=True)[0]
    if found.min() == found.max() != UNKNOWN:
        raise EndebiasError("Rows can be held out by group only if there are two groups or more.")
    return found
