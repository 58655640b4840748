"""The labelled data that `fit` and `audit` start from."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from endebias.cli.terminal import say
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.inputs.annotations import checked_classes, read_decisions, widened
from endebias.inputs.categories import as_text
from endebias.inputs.dialect import Dialect
from endebias.inputs.embedded import Networks
from endebias.inputs.encoding import encode
from endebias.inputs.examples import Examples, examples_of, target_of
from endebias.inputs.header import UNNAMED
from endebias.inputs.leaks import report_leaks
from endebias.inputs.pictures import image_paths
from endebias.inputs.reading import read_table
from endebias.inputs.roles import Roles
from endebias.review.columns import of_table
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
    checked: np.ndarray  # each row's checked class, or −1
    positions: np.ndarray  # in the file, of the rows of `examples.whole`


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

    def read(self) -> Data:
        self._check_options()
        table = read_table(self.path, [self.target] if self.target else [], self.dialect)
        target, lines = str(table.column(target_of(table, self.target)).name), table.cells.index
        label_columns = [target, *self.labels]
        if self.annotator:
            table, label_columns = widened(table, target, self.annotator, str(self.identifier))
        examples = examples_of(table, label_columns, self.groups, self.task)
        say(*examples.describe())
        if not examples.classes and (self.verified or self.decisions):
            raise EndebiasError(f"{target!r} is a quantity, and checked rows need classes.")

        set_aside = [*self.ignore, *filter(None, (self.identifier, self.verified))]
        roles = examples.roles(set_aside, self.categorical, self.networks, prose=self.text)
        say(*roles.describe())
        identifier = self._identifier(examples, roles)
        positions = lines.get_indexer(table.cells.index)
        checked = self._checked(examples, identifier, positions)
        X = encode(examples.table, roles.inputs)
        columns = of_table(examples.table, roles.inputs, X)
        if examples.classes:
            report_leaks(columns.plain, examples.y)
        return Data(examples, target, roles, X, columns, identifier, checked, positions)

    def write_corrected(self, data: Data) -> None:
        """A copy of the data with the checked classes in place. Suggestions change nothing."""
        if not self.corrected:
            return
        examples, checked = data.examples, data.checked >= 0
        cells = examples.whole.cells.apply(as_text)
        classes = np.array(examples.classes)[data.checked[checked]]
        for name in examples.label_columns:
            cells.iloc[examples.rows[checked], cells.columns.get_loc(name)] = classes
        if picture := data.roles.picture:  # The copy may lie in another folder.
            paths = image_paths(examples.whole, picture.cells(examples.whole))
            cells[picture.cells(examples.whole).name] = [str(path.resolve()) for path in paths]
        write_csv(cells, self.corrected)
        changed = (data.checked != examples.y)[checked].sum()
        say(f"Wrote {self.corrected}, with {changed:,} of its labels corrected")

    def _check_options(self) -> None:
        if self.annotator and (not self.identifier or self.labels):
            raise EndebiasError(
                "--annotator needs --id, to say which rows are one item, and no --labels."
            )
        if self.corrected:
            check_file(self.corrected, self.path, self.decisions)
            if not (self.verified or self.decisions) or self.path.suffix.lower() == ".npz":
                raise EndebiasError(
                    "--corrected needs a table or images, and --decisions or --verified."
                )

    def _identifier(self, examples: Examples, roles: Roles) -> str | None:
        table = examples.table
        if self.identifier:
            return str(table.column(self.identifier).name)
        likely = (n for n in table.cells if roles.left_out.get(n, "").startswith("identifier"))
        return next((n for n in likely if n != UNNAMED and table.cells[n].is_unique), None)

    def _checked(
        self, examples: Examples, identifier: str | None, positions: np.ndarray
    ) -> np.ndarray:
        table, checked = examples.table, np.full(len(examples.rows), -1)
        if self.verified:
            checked = checked_classes(table, table.column(self.verified), examples.classes or [])
        if self.decisions:
            in_file = replace(examples, rows=positions[examples.rows])
            decided = read_decisions(self.decisions, in_file, identifier)
            checked = np.where(decided < 0, checked, decided)
        if self.verified or self.decisions:
            say(f"Checked rows: {(checked >= 0).sum():,}")
        return checked
