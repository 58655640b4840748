"""The rows to learn from. A file, a frame and an array all become a `Dataset`, by the same guards.

`Dataset.labelled` reads the labels and all else that is known of each row, and `encoded` then
turns the inputs into features.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.crossfit.features import Features
from endebias.data import checks
from endebias.data.attributes import Coded, combined, read_attributes, read_groups
from endebias.data.cells.categories import is_missing
from endebias.data.columns.dates import Date
from endebias.data.columns.embedded import Prose
from endebias.data.columns.encoding import Array, features_of
from endebias.data.columns.leaks import report_leaks
from endebias.data.columns.readable import plain_columns, tabular_features
from endebias.data.columns.roles import Roles
from endebias.data.labels import UNKNOWN, first_votes, labelled_rows, quantities, read_votes
from endebias.data.table import Table


@dataclass(frozen=True)
class Dataset:
    """Every array has an entry for each row that has a label or a check, and some weight."""

    table: Table
    rows: np.ndarray  # their positions among all the rows that were given
    index: pd.Index  # of all the rows that were given
    label_columns: list[str]  # the target, then any further annotators
    classes: np.ndarray | None  # None for a quantity
    votes: np.ndarray  # rows × annotators: positions in `classes` or UNKNOWN, or the quantity
    checked: np.ndarray  # the true class or UNKNOWN; of a quantity, the true value or NaN
    attributes: list[Coded]
    groups: np.ndarray  # rows of one person, site or period share a number; else UNKNOWN
    weights: np.ndarray
    design: np.ndarray | None = None  # how each row entered a random sample, or ""
    cue: Coded | None = None  # an input that the user named as the cue
    roles: Roles = field(default_factory=lambda: Roles([], {}))
    features: Features = field(default_factory=lambda: Features(None))
    own: Any = None  # a Python user's own X, for their own estimator

    @classmethod
    def labelled(
        cls,
        table: Table,
        label_columns: Sequence[str],
        quantity: bool,
        *,
        verified: Table | None = None,
        decisions: Table | None = None,
        attributes: Table | None = None,
        groups: Table | None = None,
    ) -> Self:
        """The further tables have the same rows. `decisions` overrule `verified`."""
        names = list(dict.fromkeys(str(table.column(name).name) for name in label_columns))
        said = [each for each in (verified, decisions) if each is not None]
        if quantity:
            classes, (votes, checked) = None, _values(table, names[0], said)
        else:
            classes, votes, checked = _classes(table, names, said, verified)
        is_checked = ~np.isnan(checked) if quantity else checked != UNKNOWN
        rows = labelled_rows(table, names, checked=is_checked)
        if classes is not None and len(classes) < 2:
            raise EndebiasError(f"{names[0]!r} has only one class, {classes[0]!r}. It needs two.")

        known, people = [], np.full(len(rows), UNKNOWN)
        if attributes is not None:
            known = read_attributes(attributes.take(rows), list(attributes.cells), "to learn from")
        if groups is not None:
            people = read_groups(groups.cells.iloc[rows, 0], groups.literal)
        return cls(
            table=table if len(rows) == len(table) else table.take(rows),
            rows=rows,
            index=pd.RangeIndex(len(table)),
            label_columns=names,
            classes=classes,
            votes=votes[rows],
            checked=checked[rows],
            attributes=known,
            groups=people,
            weights=np.ones(len(rows)),
        )

    def encoded(self, roles: Roles, identifier: str | None = None) -> Self:
        """With the features of `table`. Without `groups`, an identifier that repeats serves."""
        table, inputs, groups = self.table, roles.inputs, self.groups
        if (groups == UNKNOWN).all() and (ids := roles.repeated_id(table, identifier)) is not None:
            notice(
                f"{ids.name!r} repeats, so the rows that share a value of it are held out together."
            )
            groups = read_groups(ids, literal=True)
        features = features_of(table, inputs)
        if self.classes is not None:
            report_leaks(plain_columns(table, inputs), self.y)
        return replace(self, roles=roles, features=features, groups=groups)

    def with_features(self, X: np.ndarray) -> Self:
        """With these in place of its own, such as another model's scores."""
        return replace(
            self,
            features=Features(X),
            own=None,
            roles=replace(self.roles, inputs=[Array(width=X.shape[1])]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def X(self) -> Any:
        """The dense features, or the user's own sparse matrix."""
        return self.features.X

    @property
    def target(self) -> str:
        return self.label_columns[0]

    @property
    def class_names(self) -> list[Any] | None:
        return None if self.classes is None else self.classes.tolist()

    @cached_property
    def y(self) -> np.ndarray:
        """Each row's first label."""
        return self.votes[:, 0] if self.classes is None else first_votes(self.votes)

    @property
    def is_checked(self) -> np.ndarray:
        return ~np.isnan(self.checked) if self.classes is None else self.checked != UNKNOWN

    @cached_property
    def attribute(self) -> Coded | None:
        """The combinations of the attributes' values."""
        return combined(self.attributes)

    def attribute_codes(self) -> tuple[np.ndarray, list[str]]:
        """A number for each combination of the attributes and the cue, or UNKNOWN; their names."""
        found = combined([*self.attributes, *filter(None, [self.cue])])
        if found is None:
            return np.zeros(len(self), int), []
        known = ~np.broadcast_to(found.unknown, len(self))
        numbers = np.full(len(self), UNKNOWN)
        used, numbers[known] = np.unique(found.codes[known], return_inverse=True)
        prefix = f"{found.column} = " if found.column else ""
        return numbers, [prefix + found.names[code] for code in used]

    @cached_property
    def tabular(self) -> np.ndarray:
        """For each feature, whether it comes from a table's column rather than an embedding."""
        return tabular_features(self.roles.inputs)

    @cached_property
    def times(self) -> np.ndarray | None:
        """Each row's time in seconds, or NaN, from the first column of dates."""
        dates = (column for column in self.roles.inputs if isinstance(column, Date))
        return next((column.times(self.table) for column in dates), None)

    @cached_property
    def class_likeness(self) -> np.ndarray | None:
        """Rows × classes: the cosine of each row's prose and each class's name, if it has one."""
        names = [re.sub(r"[_\W]+", " ", str(name)).strip() for name in self.class_names or []]
        inputs, found = self.roles.inputs, []
        if not names or not all(re.search(r"[^\W\d]", name) for name in names):
            return None
        for column, end in zip(inputs, np.cumsum([each.width for each in inputs]), strict=True):
            if isinstance(column, Prose):
                found.append(
                    cosine_similarity(self.X[:, end - column.width : end], column.dense(names))
                )
        return np.mean(found, axis=0) if found else None

    def spread(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """With a line of `fill` for each row that was given but left out."""
        if len(self.rows) == len(self.index):
            return values
        whole = np.full((len(self.index), *values.shape[1:]), fill, values.dtype)
        whole[self.rows] = values
        return whole

    def describe(self) -> list[str]:
        names = self.class_names
        kind = f"the classes {listed(names, 10)}" if names else "a quantity"
        lines = [
            f"Target: {listed(self.label_columns)}, with {kind}, in {counted(len(self), 'row')}"
        ]
        if attribute := self.attribute:
            lines.append(f"Group, not an input: {attribute.column!r} ({listed(attribute.names)})")
        lines += self.roles.describe()
        if gaps := [each.name for each in self.roles.inputs if getattr(each, "flags_missing", 0)]:
            lines.append(f"With gaps, from which the model learns: {listed(gaps, 10)}")
        if count := self.is_checked.sum():
            lines.append(f"Checked rows: {count:,}")
        return lines


def _classes(
    table: Table, names: list[str], said: list[Table], verified: Table | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row that was checked but has no label takes its checked class as one."""
    votes, classes = read_votes(table, names)
    checked = np.full(len(table), UNKNOWN)
    for each in said if classes else []:
        cells = each.cells.iloc[:, 0]
        classes += checks.new_classes(each, cells, classes)
        found = checks.checked_classes(each, cells, classes)
        if each is verified:
            checks.refuse_flag(str(cells.name), found, first_votes(votes))
        checked = np.where(found == UNKNOWN, checked, found)
    votes[:, 0] = np.where((votes == UNKNOWN).all(axis=1), checked, votes[:, 0])
    return np.array(classes, object), votes, checked


def _values(table: Table, name: str, said: list[Table]) -> tuple[np.ndarray, np.ndarray]:
    """A row that was checked but has no value takes the checked one."""
    values, checked = np.full(len(table), np.nan), np.full(len(table), np.nan)
    given: np.ndarray = ~is_missing(table.cells[name], table.literal)
    values[given] = quantities(table, table.cells[name][given])
    for each in said:
        found = checks.checked_values(each, each.cells.iloc[:, 0], values)
        checked = np.where(np.isnan(found), checked, found)
    return np.where(given, values, checked)[:, None], checked
