"""Users' data in one shape, whichever kind of file or folder it came from."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed

TEXT = "string[pyarrow]"


def folded(text: str) -> str:
    """The same for spellings that differ in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(frozen=True)
class Table:
    """Columns hold numbers, or text without padding. The index places a row in its file."""

    path: Path
    cells: pd.DataFrame
    decimal: str | None = "."  # settles what 1,234 and 1.234 mean; None if nothing does
    array: np.ndarray | None = None  # the X of an .npz file
    target: str | None = None  # if the format says where the labels are
    literal: bool = False  # whether only empty cells are missing, and NA or null are values
    unadjusted: "Table | None" = None  # before --decimal and --missing, if either was given
    # Columns of equally long lists of numbers, as rows × length. `cells` has only their text.
    vectors: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def as_written(self) -> "Table":
        """What the file says by itself, whatever the options."""
        return self if self.unadjusted is None else self.unadjusted

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: np.ndarray) -> Self:
        array = None if self.array is None else self.array[rows]
        unadjusted = None if self.unadjusted is None else self.unadjusted.take(rows)
        cells, vectors = self.cells.iloc[rows], {k: v[rows] for k, v in self.vectors.items()}
        return replace(self, cells=cells, array=array, unadjusted=unadjusted, vectors=vectors)

    def select(self, names: Iterable[str]) -> Self:
        found = dict.fromkeys(self.column(name).name for name in names)
        return replace(self, cells=self.cells[list(found)], array=None, unadjusted=None, vectors={})

    def match(self, name: str) -> str | None:
        """The column of that name, in any letter case, and with spaces for underscores."""
        if name in self.cells:
            return name
        wanted = folded(name.replace("_", " "))
        found = [column for column in self.cells if folded(column.replace("_", " ")) == wanted]
        return found[0] if len(found) == 1 else None

    def column(self, name: str) -> pd.Series:
        if (found := self.match(name)) is not None:
            return self.cells[found]
        names = {folded(column): column for column in self.cells}
        nearest = get_close_matches(folded(name), names, n=1)
        hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
        raise EndebiasError(
            f"{self.path} has no column {name!r}.{hint} "
            f"Its columns: {listed(self.cells, 30) or 'none'}."
        )

    def cell_error(self, cells: pd.Series, wrong: np.ndarray, problem: str) -> EndebiasError:
        """An error that points at the first of the `wrong` cells."""
        first = int(np.argmax(wrong))
        return EndebiasError(
            f"{self.path}, {cells.index.name} {cells.index[first]}, column {cells.name!r}: "
            f"{listed([str(cells.iloc[first])])} {problem}"
        )
