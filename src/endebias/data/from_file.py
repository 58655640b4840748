"""A file, and what the user said about its columns, as a `Dataset`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from endebias.core.errors import EndebiasError
from endebias.data.annotators import item_numbers, varying_columns, widened
from endebias.data.attributes import read_attributes
from endebias.data.cells.categories import is_missing
from endebias.data.columns.embedded import Networks
from endebias.data.columns.roles import Roles, assign_roles
from endebias.data.dataset import Dataset
from endebias.data.formats.dialect import USUAL, Dialect
from endebias.data.formats.reading import read_table
from endebias.data.labels import FEWEST_IN_CLASS, evident_task, rarely_repeats, target_of
from endebias.data.limits import check_limit
from endebias.data.table import Table


@dataclass(frozen=True)
class Source:
    """Each field but the first few names columns, as the option of that name does."""

    path: Path
    dialect: Dialect = USUAL
    networks: Networks = field(default_factory=Networks)
    task: str | None = None
    classes_first: bool = False  # whether numbers are classes wherever they can be
    target: str | None = None
    labels: Sequence[str] = ()
    annotator: str | None = None
    verified: str | None = None
    identifier: str | None = None
    groups: Sequence[str] = ()
    cue: str | None = None
    fold_by: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    text: Sequence[str] = ()

    def read(self) -> Dataset:
        dataset = self.labelled(self.lines())
        return dataset.encoded(self.roles(dataset), self.identifier)

    def lines(self) -> Table:
        """The file as it stands. With an `annotator`, an item has several lines."""
        if self.annotator and (not self.identifier or self.labels):
            raise EndebiasError(
                "--annotator needs --id, to say which rows are one item, and no --labels."
            )
        return read_table(self.path, [self.target] if self.target else [], self.dialect)

    def label_columns(self, lines: Table) -> list[str]:
        names = (target_of(lines, self.target), *self.labels)
        return list(dict.fromkeys(str(lines.column(name).name) for name in names))

    def items(self, lines: Table) -> np.ndarray:
        """Each line's row in the data set."""
        return (
            item_numbers(lines, str(self.identifier)) if self.annotator else np.arange(len(lines))
        )

    def is_quantity(self, lines: Table) -> bool:
        target, *further = self.label_columns(lines)
        if self.annotator or further:
            if self.task == "regression":
                raise EndebiasError("A quantity has one value a row: no --labels or --annotator.")
            return False
        if self.task:
            return self.task == "regression"
        cells = lines.cells[target][~is_missing(lines.cells[target], lines.literal)]
        if cells.empty or (self.classes_first and cells.value_counts().min() >= FEWEST_IN_CLASS):
            return False
        return evident_task(lines, cells) == "regression"

    def labelled(
        self, lines: Table, verified: Table | None = None, decisions: Table | None = None
    ) -> Dataset:
        """The checks have a row for each item."""
        table, names, quantity = lines, self.label_columns(lines), self.is_quantity(lines)
        for name in {*names} & {table.column(group).name for group in self.groups}:
            raise EndebiasError(f"{name!r} cannot be both the target and the group.")
        if not quantity:
            _refuse_too_many_classes(table, names[0])
        if self.annotator:
            table, names = widened(table, names[0], self.annotator, str(self.identifier))
        dataset = Dataset.labelled(
            table,
            names,
            quantity,
            verified=verified,
            decisions=decisions,
            attributes=table.select(self.groups) if self.groups else None,
            groups=table.select([self.fold_by]) if self.fold_by else None,
        )
        _refuse_too_few_rows(dataset)
        cues = read_attributes(dataset.table, [self.cue], "to learn from") if self.cue else [None]
        varying = varying_columns(lines, str(self.identifier)) if self.annotator else []
        known = table.select(self.set_aside).cells
        left_out = {
            n: "differs between an item's lines"
            for n in varying
            if n in table.cells and n not in known
        }
        return replace(dataset, cue=cues[0], roles=Roles([], left_out))

    @property
    def set_aside(self) -> list[str]:
        """The columns that are no inputs, besides the labels."""
        single = filter(None, (self.identifier, self.verified, self.fold_by))
        return [*self.groups, *self.ignore, *single]

    def roles(self, dataset: Dataset, measured: Sequence[str] = ()) -> Roles:
        table, left_out = dataset.table, dataset.roles.left_out
        skip = [*dataset.label_columns, *table.select(self.set_aside).cells, *left_out]
        roles = assign_roles(table, skip, self.categorical, self.networks, self.text, measured)
        return replace(roles, left_out=left_out | roles.left_out)


def _refuse_too_many_classes(table: Table, target: str) -> None:
    cells = table.cells[target][~is_missing(table.cells[target], table.literal)]
    if rarely_repeats(cells):
        raise EndebiasError(
            f"{target!r} has {cells.nunique():,} different values in {len(cells):,} rows, like "
            f"a quantity or an identifier. Classes need {FEWEST_IN_CLASS} rows each."
        )


def _refuse_too_few_rows(dataset: Dataset) -> None:
    """In a file, a class of a few rows is likely a typing error, unless a check confirms it."""
    table, target, votes = dataset.table, dataset.target, dataset.votes
    if dataset.classes is None:
        if len(dataset) < FEWEST_IN_CLASS or not np.ptp(votes):
            raise EndebiasError(f"{target!r} needs {FEWEST_IN_CLASS} rows, not all equal.")
        return
    classes = len(dataset.classes)
    check_limit(f"The target {target!r}", classes, "classes")
    check_limit(table.path, len(dataset) * classes, "probabilities (rows × classes)")
    counts = np.bincount(votes[votes >= 0], minlength=classes)
    small = np.setdiff1d(np.flatnonzero(counts < FEWEST_IN_CLASS), dataset.checked)
    if len(small):
        row, annotator = np.argwhere(np.isin(votes, small))[0]
        others = f" {len(small)} classes are that small." if len(small) > 1 else ""
        raise table.cell_error(
            table.cells[dataset.label_columns[annotator]],
            np.arange(len(table)) == row,
            f"is a class with too few rows: {counts[votes[row, annotator]]}, and each needs "
            f"{FEWEST_IN_CLASS}.{others} Correct the label, merge the class or remove it.",
        )
