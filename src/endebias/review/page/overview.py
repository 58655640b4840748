"""What the page says of the data as a whole, in ready text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Sheet:
    """A titled table. Its index is not shown."""

    title: str
    frame: pd.DataFrame
    note: str = ""
    inferred: bool = False  # whether it rests on labels that the model inferred

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, which are aligned to the right."""
        figures = r"(?:[-−+–\d.,%()\[\]± ]|to)*"
        return [cells.astype(str).str.fullmatch(figures).all() for _, cells in self.frame.items()]


@dataclass(frozen=True)
class Overview:
    findings: Sequence[str] = ()
    cautions: Sequence[str] = ()
    sheets: Sequence[Sheet] = ()  # The inferred ones are shown last.
    reading: Sequence[str] = ()  # how the data was read
    examples: Mapping[str, Sequence[int]] = field(default_factory=dict)  # pictured rows, by group
