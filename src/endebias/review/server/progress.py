"""What a review remembers beside its decisions: the sample, the answer on a cue, past rounds."""

import hashlib
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from endebias.core.files import write_text
from endebias.review.checked_file import CheckedFile
from endebias.review.page.rows import Advice, texts

NEARLY_USED_UP = 5  # rows to come, which the reviewer may have skipped


class Progress(BaseModel):
    path: Path = Field(Path(), exclude=True)
    data: str  # a hash of the rows and their labels, as none of this holds for others
    sample: dict[int, str] = {}  # each row's ticket, in the sample's random order
    cue: Literal["accept", "off"] | None = None
    history: list[dict[str, float]] = []

    @classmethod
    def read(cls, path: Path, file: CheckedFile) -> Self:
        labels = file.lines.table.cells[file.lines.label_columns].to_csv(index=False)
        data = hashlib.sha256(repr((file.keys[file.dataset.rows].tolist(), labels)).encode())
        fresh = cls(path=path, data=data.hexdigest()[:16])
        try:
            found = cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            return fresh
        return found.model_copy(update={"path": path}) if found.data == fresh.data else fresh

    def write(self) -> None:
        write_text(self.path, self.model_dump_json(indent=1))

    def note(self, guide: dict[str, float]) -> None:
        """A round with no new checks takes the place of the last one."""
        point = {name: float(value) for name, value in guide.items() if np.isfinite(value)}
        same = [each for each in self.history if each["checks"] == point["checks"]]
        earlier = [each for each in self.history if each["checks"] < point["checks"]]
        self.history = [*earlier, (same[0] if same else {}) | point]

    def next_rows(self, advice: Advice, decided: Collection[int]) -> list[int]:
        """The sample's rows take turns with the round's other picks.

        A sample is fair only in its own order, so it is used up before the next is taken.
        """
        tickets = texts(advice.design, len(np.asarray(advice.verdicts)))
        offered = [row for row in np.asarray(advice.order).tolist() if row not in decided]
        if len(self._to_come(decided)) < NEARLY_USED_UP:
            self.sample |= {
                row: tickets[row] for row in offered if tickets[row] and row not in self.sample
            }
        picks = [row for row in offered if not tickets[row] and row not in self.sample]
        turns = zip_longest(picks, self._to_come(decided))
        rows = [row for turn in turns for row in turn if row is not None]
        return [*dict.fromkeys([*rows, *(row for row in self.sample if row not in decided)])]

    def _to_come(self, decided: Collection[int]) -> list[int]:
        """The sample's open rows, without those that the reviewer has passed over."""
        rows = list(self.sample)
        lead = np.cumsum([0, *(1 if row in decided else -1 for row in rows)])
        return [row for row in rows[len(lead) - 1 - lead[::-1].argmax() :] if row not in decided]
