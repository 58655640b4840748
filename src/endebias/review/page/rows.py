"""What a reviewer is given: rows, and perhaps a model's advice on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.cli.source import Data
from endebias.data.columns.encoding import Input
from endebias.data.table import Table


@dataclass(frozen=True)
class Rows:
    """Every array has an entry for each row of `table`. A label is a class's name or a number."""

    table: Table
    keys: ArrayLike
    positions: ArrayLike  # in the user's file
    labels: ArrayLike | None  # None keeps them from the reviewer
    classes: Sequence[str] | None  # None for a quantity
    target: str
    inputs: Sequence[Input] = ()  # which say what is prose or a picture; without them, the cells do
    hide: Collection[str] = ()
    identifier: str | None = None
    votes: pd.DataFrame | None = None  # a column of labels for each annotator
    checked: ArrayLike | None = None  # missing where undecided
    # Columns that the download carries unseen. With them, it has a line for undecided rows too.
    carried: pd.DataFrame | None = None

    @classmethod
    def of(cls, data: Data, labels: ArrayLike) -> Self:
        examples = data.examples
        votes, checked = None, data.checked
        if examples.classes:
            names = np.array([*examples.classes, None], object)
            checked = names[checked]
            if len(examples.label_columns) > 1:
                votes = pd.DataFrame(names[examples.votes], columns=examples.label_columns)
        return cls(
            examples.table,
            keys=data.keys[examples.rows],
            positions=data.positions[examples.rows],
            labels=labels,
            classes=examples.classes,
            target=data.target,
            inputs=data.roles.inputs,
            hide=examples.label_columns,
            identifier=data.identifier,
            votes=votes,
            checked=checked,
        )


@dataclass(frozen=True)
class Advice:
    """What a model makes of each row."""

    verdicts: ArrayLike
    wrong: ArrayLike  # the chance that the label is wrong
    suggested: ArrayLike  # the label itself, or missing, where there is no suggestion
    order: ArrayLike  # the rows to check first
    rarity: ArrayLike | None = None
    plausible: ArrayLike | None = None  # a quantity's range, as rows × (low, high)
    slips: ArrayLike | None = None  # the likely mistake in a quantity, or ""
    groups: Mapping[str, np.ndarray] = field(default_factory=dict)  # a mask for each name
