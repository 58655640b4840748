"""The lines of a user's file, and which of their cells a corrected copy changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from endebias.core.notices import notice
from endebias.data.cells.categories import as_text, codes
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
        none = self.table.take(np.arange(0))
        return Matched(self.table, self.items, none, self.items.max() + 1, name)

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
