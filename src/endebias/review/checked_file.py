"""A user's file with its reviewers' decisions: what `fit`, `audit` and `review` start from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text, categories, codes, is_missing
from endebias.data.dataset import Dataset
from endebias.data.formats.header import UNNAMED
from endebias.data.from_file import Source
from endebias.data.table import TEXT, Table
from endebias.input_noise.measurements.calibration import Calibration
from endebias.input_noise.measurements.training import Measurements
from endebias.review.decisions import checked_values
from endebias.review.decisions.checks import Lines
from endebias.review.decisions.corrected import changed_copy
from endebias.review.decisions.file import Matched, match_decisions
from endebias.review.decisions.keys import row_keys
from endebias.saved.model import Model
from endebias.saved.trained import Trained


@dataclass(frozen=True)
class CheckedFile:
    source: Source
    lines: Lines
    decisions: Matched | None
    dataset: Dataset
    calibration: Calibration | None = None  # that made some of the data set's columns
    reliability: pd.Series | None = None  # of each of those

    @classmethod
    def read(
        cls, source: Source, path: Path | None = None, noisy: Measurements | None = None
    ) -> Self:
        """`path` is a decisions file."""
        table = source.lines()
        lines = Lines(table, source.label_columns(table), source.items(table))
        decisions = _matched(source, lines, path) if path else None
        dataset = _labelled(source, lines, decisions)
        if noisy:
            return cls(source, lines, decisions, *noisy.calibrate(source, dataset))
        return cls(
            source, lines, decisions, dataset.encoded(source.roles(dataset), source.identifier)
        )

    def with_decisions(self, path: Path | None) -> Self:
        """These in place of the earlier ones. The file is not read again."""
        decisions = _matched(self.source, self.lines, path) if path else None
        old, new = self.dataset, _labelled(self.source, self.lines, decisions)
        if np.array_equal(old.rows, new.rows):
            new = replace(
                new, table=old.table, roles=old.roles, features=old.features, groups=old.groups
            )
        else:
            new = new.encoded(old.roles, self.source.identifier)
        return replace(self, decisions=decisions, dataset=new)

    @cached_property
    def positions(self) -> np.ndarray:
        """Where each item, labelled or not, first stands among the file's lines."""
        return np.unique(self.lines.items, return_index=True)[1]

    @cached_property
    def items(self) -> Table:
        return self.lines.table.take(self.positions)

    @cached_property
    def keys(self) -> np.ndarray:
        """What a decisions file knows each item by."""
        return row_keys(self.items, self.lines.label_columns[0], self.source.identifier)

    @cached_property
    def identifier(self) -> str | None:
        """The column that outputs copy, so that people can tell the rows apart."""
        table, left_out = self.dataset.table, self.dataset.roles.left_out
        if self.source.identifier:
            return str(table.column(self.source.identifier).name)
        likely = (name for name in table.cells if left_out.get(name, "").startswith("identifier"))
        return next((n for n in likely if n != UNNAMED and table.cells[n].is_unique), None)

    def model(self, trained: Trained, seed: int) -> Model:
        """With all that it takes to read new rows as these were read."""
        dataset = self.dataset
        groups = [attribute.column for attribute in dataset.attributes]
        return Model.of(
            trained,
            classes=dataset.class_names,
            inputs=dataset.roles.inputs,
            group=groups[0] if groups else None,
            further_groups=groups[1:],
            seed=seed,
            target=self.lines.label_columns[0],
            label_columns=[*self.lines.label_columns[1:], *filter(None, [self.source.verified])],
            identifier=self.identifier,
            fold_by=self.source.fold_by,
            missing=self.source.dialect.missing,
            calibration=self.calibration,
        )

    def corrected(self, out: Path) -> tuple[bytes, int]:
        """A copy of the file with the checked labels, and how many lines differ."""
        dataset, lines = self.dataset, self.lines
        if classes := dataset.class_names:
            changes = lines.corrections(dataset.spread(dataset.checked, -1), classes)
        else:
            changes = checked_values.corrections(lines, dataset.spread(dataset.checked, np.nan))
        changed = len({line for column in changes.values() for line in column})
        changes |= lines.moved_pictures(out)
        target, encoding = lines.label_columns[0], self.source.dialect.encoding
        return changed_copy(lines.table, changes, out, target, encoding), changed


def _matched(source: Source, lines: Lines, path: Path) -> Matched:
    target, *further = *lines.label_columns, *filter(None, [source.verified])
    return match_decisions(
        path, lines.table, target, source.identifier, further_labels=further, items=lines.items
    )


def _labelled(source: Source, lines: Lines, decisions: Matched | None) -> Dataset:
    quantity = source.is_quantity(lines.table)
    verified = lines.verified(source.verified) if source.verified else None
    checks = (_by_item(each, lines, quantity) if each else None for each in (verified, decisions))
    dataset = source.labelled(lines.table, *checks)
    if decisions is None or not decisions.lines.match("design"):
        return dataset
    design = decisions.spread(as_text(decisions.lines.column("design")).to_numpy(object), "")
    return replace(dataset, design=design[dataset.rows])


def _by_item(check: Matched, lines: Lines, quantity: bool) -> Table:
    """A cell for each item. Its index is the line that it came from, for the sake of errors."""
    table, cells = check.lines, check.checked
    if quantity:
        return Table(table.path, pd.DataFrame({cells.name: checked_values.of([check], lines)}))
    known = categories(cells[~is_missing(cells, table.literal)], literal=True)
    found, place = check.spread(codes(cells, known), -1), np.zeros(check.size, int)
    place[check.rows] = cells.index
    index = pd.Index(place, name=cells.index.name)
    texts = pd.Series(np.array([*known, ""], object)[found], index, TEXT, cells.name)
    return Table(table.path, texts.to_frame(), literal=True)
