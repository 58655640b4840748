"""The labelled data that `fit` and `audit` start from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.cli.measurements import Measurements
from endebias.cli.terminal import say
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic
from endebias.data.annotations import doubt_unrelated, item_numbers, widened
from endebias.data.cells.categories import as_text, codes, is_missing
from endebias.data.columns.embedded import Networks
from endebias.data.columns.encoding import encode
from endebias.data.columns.leaks import report_leaks
from endebias.data.columns.roles import Roles
from endebias.data.entry import respelt
from endebias.data.examples import Examples, examples_of, target_of
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.header import UNNAMED
from endebias.data.formats.reading import read_table
from endebias.data.targets import FEWEST_IN_CLASS, evident_task
from endebias.input_noise.measurements.calibration import Calibration
from endebias.review.columns import of_table
from endebias.review.decisions import checked_values
from endebias.review.decisions.checks import Lines, classes_of
from endebias.review.decisions.corrected import changed_copy, check_format
from endebias.review.decisions.file import Matched, match_decisions
from endebias.review.decisions.keys import row_keys
from endebias.review.traits import Columns
from endebias.saved.outputs import check_file


@dataclass(frozen=True)
class Data:
    examples: Examples
    target: str
    roles: Roles
    X: np.ndarray
    columns: Columns
    identifier: str | None
    checked: np.ndarray  # each row's checked class, or −1; of a quantity, its value or NaN
    positions: np.ndarray  # in the file, of the rows of `examples.whole`
    lines: Lines
    given_identifier: str | None
    calibration: Calibration | None  # that made some of the columns of `examples.table`
    fold_by: np.ndarray | None  # each row's person, site or period
    repeated_id: pd.Series | None
    copy: bytes = b""  # for --corrected
    corrections: int = 0

    @property
    def unchecked(self) -> np.ndarray:
        return self.checked < 0 if self.examples.classes else np.isnan(self.checked)

    @cached_property
    def keys(self) -> np.ndarray:
        """Of the rows of `examples.whole`."""
        return row_keys(self.lines.table.take(self.positions), self.target, self.given_identifier)


@dataclass(frozen=True)
class Source:
    path: Path
    target: str | None
    groups: list[str]
    ignore: list[str]
    categorical: list[str]
    text: list[str]
    task: str | None
    dialect: Dialect
    networks: Networks
    identifier: str | None
    labels: list[str]
    annotator: str | None
    verified: str | None
    decisions: Path | None
    corrected: Path | None
    fold_by: str | None = None
    measurements: Measurements | None = None
    classes_first: bool = False  # whether numbers are classes wherever they can be

    def read(self) -> Data:
        self._check_options()
        lines = self._lines()
        target, checks = lines.label_columns[0], self._checks(lines)
        task, label_columns = self._task(lines), lines.label_columns
        values = checked_values.of(checks, lines) if task == "regression" else None
        table = lines.filled(checks) if values is None else checked_values.filled(lines, values)
        if self.annotator:
            table, label_columns = widened(table, target, self.annotator, str(self.identifier))
        examples = examples_of(table, label_columns, self.groups, task)
        say(*examples.describe())

        set_aside = [*self.ignore, *filter(None, (self.identifier, self.verified, self.fold_by))]
        examples, roles, calibration = self._roles(examples, set_aside)
        say(*roles.describe())
        identifier = self._identifier(examples, roles)
        positions = lines.table.cells.index.get_indexer(table.cells.index)
        checked = (
            self._checked(checks, lines, examples) if values is None else values[examples.rows]
        )
        X = encode(examples.table, roles.inputs)
        columns = of_table(examples.table, roles.inputs, X)
        if examples.classes:
            report_leaks(columns.plain, examples.y)
        data = Data(
            examples,
            target,
            roles,
            X,
            columns,
            identifier,
            checked,
            positions,
            lines,
            self.identifier,
            calibration,
            self._fold_by(examples),
            roles.repeated_id(examples.table, self.identifier),
        )
        if checks:
            say(f"Checked rows: {(~data.unchecked).sum():,}")
        return self._with_copy(data, self.corrected) if self.corrected else data

    def write_corrected(self, data: Data) -> None:
        if self.corrected:
            with atomic(self.corrected) as draft:
                draft.write_bytes(data.copy)
            say(f"Wrote {self.corrected}, with {data.corrections:,} of its labels corrected")

    def _roles(
        self, examples: Examples, set_aside: list[str]
    ) -> tuple[Examples, Roles, Calibration | None]:
        noisy, taken = self.measurements, [*set_aside, *self.categorical, *self.text]
        measured = noisy.columns(examples, taken) if noisy else []
        roles = examples.roles(
            set_aside, self.categorical, self.networks, prose=self.text, measured=measured
        )
        return noisy.calibrate(examples, roles) if noisy else (examples, roles, None)

    def _with_copy(self, data: Data, out: Path) -> Data:
        """Made now, as the file may be edited during the fit. Suggestions change nothing."""
        examples, lines = data.examples, data.lines
        checked = np.full(len(examples.whole), -1 if examples.classes else np.nan)
        checked[examples.rows] = data.checked
        if examples.classes:
            changes = lines.corrections(checked, examples.classes)
        else:
            changes = checked_values.corrections(lines, checked)
        changed = len({line for column in changes.values() for line in column})
        changes |= lines.moved_pictures(out)
        copy = changed_copy(lines.table, changes, out, data.target, self.dialect.encoding)
        return replace(data, copy=copy, corrections=changed)

    def _check_options(self) -> None:
        if self.annotator and (not self.identifier or self.labels):
            raise EndebiasError(
                "--annotator needs --id, to say which rows are one item, and no --labels."
            )
        if self.corrected:
            check_format(self.path, self.corrected)
            ending = [self.corrected.suffix.lower()]
            check_file(self.corrected, self.path, self.decisions, suffixes=ending)
            if not (self.verified or self.decisions):
                raise EndebiasError("--corrected needs --decisions or --verified.")

    def _lines(self) -> Lines:
        table = read_table(self.path, [self.target] if self.target else [], self.dialect)
        names = (target_of(table, self.target), *self.labels)
        label_columns = list(dict.fromkeys(str(table.column(name).name) for name in names))
        if self.annotator:
            return Lines(table, label_columns, item_numbers(table, str(self.identifier)))
        return Lines(table, label_columns, np.arange(len(table)))

    def _task(self, lines: Lines) -> str:
        """Several annotators give classes."""
        table, cells = lines.table, lines.table.cells[lines.label_columns[0]]
        if self.annotator or len(lines.label_columns) > 1:
            if self.task == "regression":
                raise EndebiasError("A quantity has one value a row: no --labels or --annotator.")
            return "classification"
        if self.task:
            return self.task
        cells = cells[~is_missing(cells, table.literal)]
        if cells.empty or (self.classes_first and cells.value_counts().min() >= FEWEST_IN_CLASS):
            return "classification"
        return evident_task(table, cells)

    def _checks(self, lines: Lines) -> list[Matched]:
        """Decisions come last, as they overrule the column."""
        checks = [lines.verified(self.verified)] if self.verified else []
        if self.decisions:
            target, *further = *lines.label_columns, *filter(None, [self.verified])
            checks.append(
                match_decisions(
                    self.decisions, lines.table, target, self.identifier,
                    further_labels=further, items=lines.items,
                )
            )  # fmt: skip
        return checks

    def _fold_by(self, examples: Examples) -> np.ndarray | None:
        if not self.fold_by:
            return None
        return respelt(as_text(examples.table.column(self.fold_by)).to_numpy(object), self.fold_by)

    def _identifier(self, examples: Examples, roles: Roles) -> str | None:
        table = examples.table
        if self.identifier:
            return str(table.column(self.identifier).name)
        likely = (n for n in table.cells if roles.left_out.get(n, "").startswith("identifier"))
        return next((n for n in likely if n != UNNAMED and table.cells[n].is_unique), None)

    def _checked(self, checks: list[Matched], lines: Lines, examples: Examples) -> np.ndarray:
        classes, checked = examples.classes or [], np.full(len(examples.whole), -1)
        for check in checks:
            found = classes_of(check, classes)
            if check.lines is lines.table:
                labels = codes(lines.table.cells[lines.label_columns[0]], classes)
                doubt_unrelated(str(check.checked.name), found[lines.items], labels)
            checked = np.where(found < 0, checked, found)
        return checked[examples.rows]
