"""The rows that somebody checked, from `--verified` and `--decisions`, and their corrected copy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import typed_text
from endebias.core.notices import notice
from endebias.data.annotations import checked_classes, class_codes
from endebias.data.cells.categories import as_text, codes, is_missing
from endebias.data.formats.pictures import image_paths
from endebias.data.table import Table
from endebias.review.decisions.file import Matched
from endebias.review.decisions.keys import picture_columns


@dataclass(frozen=True)
class Lines:
    """The file as it was read. With `--annotator`, an item has several lines; else it has one."""

    table: Table
    label_columns: list[str]
    items: np.ndarray

    def verified(self, name: str) -> Matched:
        """That column, as a decisions file would hold it."""
        lost = self.table.take(np.arange(0))
        return Matched(self.table, self.items, lost, self.items.max() + 1, name)

    def filled(self, checks: Sequence[Matched]) -> Table:
        """An item that was checked but has no label takes its checked class as one."""
        table, target = self.table, self.label_columns[0]
        labels = [as_text(table.cells[name]) for name in self.label_columns]
        given = [~is_missing(cells, table.literal) for cells in labels]
        bare = ~np.isin(self.items, self.items[np.any(given, axis=0)])
        bare &= ~pd.Series(self.items).duplicated().to_numpy()
        if not checks or not bare.any():
            return table
        known = pd.concat([cells[has] for cells, has in zip(labels, given, strict=True)]).unique()
        found = np.full(self.items.max() + 1, "", object)
        for check in checks:
            which, texts = class_codes(check.checked, list(known)), as_text(check.checked)
            decided = (which >= 0) | ~is_missing(texts, check.lines.literal)
            texts = np.where(which < 0, texts.map(typed_text), np.array([*known, ""])[which])
            found[check.rows[decided]] = texts[decided]
        column = labels[0].mask(bare & (found[self.items] != ""), found[self.items])
        return replace(table, cells=table.cells.assign(**{target: column}))

    def corrections(self, checked: np.ndarray, classes: Sequence[str]) -> dict[str, dict[int, str]]:
        """The labels that differ from their item's `checked` class. Nobody gains a vote."""
        wanted, changes = checked[self.items], {}
        for name in self.label_columns:
            cells = as_text(self.table.cells[name])
            now = codes(cells, classes)
            differs = (wanted >= 0) & (now != wanted)
            if name != self.label_columns[0]:
                differs &= now >= 0
            usual = cells.groupby(now).agg(lambda spellings: spellings.mode().iloc[0])
            texts = [usual.get(code, classes[code]) for code in wanted[differs]]
            changes[name] = dict(zip(cells.index[differs], texts, strict=True))
        return changes

    def moved_pictures(self, out: Path) -> dict[str, dict[int, str]]:
        """Paths start from a table's folder, so a copy elsewhere needs them in full."""
        table, changes = self.table.as_written, {}
        for cells in picture_columns(table):
            here, there = (image_paths(t, cells) for t in (table, replace(table, path=out)))
            changes[str(cells.name)] = {
                line: str(path.resolve())
                for line, path, other in zip(cells.index, here, there, strict=True)
                if path.is_file() and path.resolve() != other.resolve()
            }
        if any(changes.values()) and not table.path.is_dir():
            notice(f"{out} lies in another folder than the data, so its image paths are in full.")
        return changes


def classes_of(check: Matched, classes: Sequence[str]) -> np.ndarray:
    """Each item's checked class, or −1."""
    return check.spread(checked_classes(check.lines, check.checked, classes), -1)
