"""Checked rows, and which of them are a random sample.

Each sampled line of a decisions file has a ticket in its column `design`. The tickets are all that
the estimates need to know about how the sample was drawn, and they name no model and no group.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice
from endebias.data.cells.categories import identity
from endebias.metrics import design
from endebias.metrics.exam import Exam

BILLION = 10**9


@dataclass(frozen=True)
class Ticket:
    sample: int
    place: int  # in the random order, from 1
    population: int  # how many labelled rows the data had
    chance: int  # of being drawn, in billionths

    def text(self, label: str) -> str:
        """Sealed with the row's label: rows corrected since would pass for rightly labelled."""
        fields = "s{:x}-{:x}-{:x}-{:x}".format(*astuple(self))
        return f"{fields}-{hashlib.sha256(f'{fields} {identity(label)}'.encode()).hexdigest()[:4]}"

    @classmethod
    def read(cls, text: str, label: str | None) -> Self | None:
        """None if the text was edited or the label has changed. A row that is gone has no label."""
        try:
            ticket = cls(*(int(field, 16) for field in text.lower()[1:].split("-")[:-1]))
        except (TypeError, ValueError):
            return None
        return ticket if label is None or ticket.text(label) == text.lower() else None


@dataclass(frozen=True)
class Decisions:
    """What decisions files say, line by line."""

    known: np.ndarray  # each row's checked class, or −1
    rows: np.ndarray  # each line's, or −1 if it is gone
    tickets: list[Ticket | None]
    texts: list[str]  # the tickets as written


@dataclass(frozen=True)
class Checks:
    known: np.ndarray  # each row's checked class, or −1
    # A line for each row of a sample, as far as its review has got: the `sample`, the `row`, its
    # `weight` (one over its chance), and how many rows like it were `skipped`.
    sampled: pd.DataFrame

    @classmethod
    def of(cls, decisions: Decisions) -> Self:
        known, rows, tickets = decisions.known, decisions.rows, decisions.tickets
        picked = [row for row, ticket in zip(rows, tickets, strict=True) if not ticket]
        lines = pd.DataFrame(
            [(row, *astuple(ticket)) for row, ticket in zip(rows, tickets, strict=True) if ticket],
            columns=["row", "sample", "place", "population", "chance"],
            dtype=int,
        ).drop_duplicates(["sample", "place"])
        # A row that was also picked in another way stands for no others.
        lines.loc[lines.row.isin(picked) & (known[lines.row] >= 0), "row"] = -1
        if (outgrown := lines.population < len(known)).any():
            notice(
                f"The data has {len(known):,} labelled rows, but had "
                f"{lines.population[outgrown].max():,} when a sample was drawn. The new rows had "
                "no chance to be in it, so its checks count as known but not as a sample."
            )
        samples = [*_reviewed(lines[~outgrown], known)] or [lines[:0].assign(skipped=0.0)]
        sampled = pd.concat(samples).drop_duplicates("row")
        sampled = sampled.assign(weight=BILLION / sampled.chance)
        return cls(known, sampled[["sample", "row", "weight", "skipped"]].reset_index(drop=True))

    @property
    def checked(self) -> pd.DataFrame:
        """The sampled lines that have a class."""
        return self.sampled[self.known[self.sampled.row] >= 0]

    def counts(self) -> dict[str, int]:
        return {
            "sampled": len(self.checked),
            "skipped": round(self.sampled.skipped.sum()),
            "known": int((self.known >= 0).sum()) - len(self.checked),
        }


def _reviewed(lines: pd.DataFrame, known: np.ndarray) -> Iterator[pd.DataFrame]:
    """Each sample up to where its reviewer stopped. The order is random, so that is a sample too.

    The stop is where checked lines most outnumber open ones. Open lines before it were skipped.
    So were deleted lines, whose rows are unknown, but were drawn as the others were.
    """
    for _, sample in lines.sort_values("place").groupby("sample"):
        gone = np.cumsum(sample.row < 0)
        sample = sample.assign(place=sample.place - gone)[sample.row >= 0]
        done = known[sample.row] >= 0
        lead = np.r_[0, 2 * np.cumsum(done) - sample.place]
        stop = len(lead) - 1 - lead[::-1].argmax()
        if strays := done[stop:].sum():
            notice(
                f"{counted(strays, 'checked row')} came after more open lines than checked ones: "
                "known, but not part of the sample. Check a sample's rows in their order."
            )
        if stop:
            deleted = sample.place.iloc[stop - 1] - stop
            yield sample[:stop].assign(skipped=~done[:stop] + deleted / stop)


def next_sample(
    exam: Exam, checks: Checks | None, budget: int, seed: int
) -> tuple[np.ndarray, list[str]]:
    """Rows that nobody has looked at, and their tickets."""
    open_rows = np.arange(len(exam.labels))
    if checks:
        open_rows = np.setdiff1d(open_rows[checks.known < 0], checks.sampled.row)
    if not len(open_rows):
        raise EndebiasError("Every row has been looked at, so there is none left to draw.")
    rng = np.random.default_rng([seed, len(open_rows)])
    rows, chances = design.draw(exam, open_rows, budget, rng)
    sample = int(hashlib.sha256(rows.tobytes() + chances.tobytes()).hexdigest()[:6], 16)
    tickets = (
        Ticket(sample, place, len(exam.labels), int(np.ceil(chance * BILLION)))
        for place, chance in enumerate(chances, 1)
    )
    labels = np.array(exam.classes, object)[exam.labels[rows]]
    return rows, [ticket.text(label) for ticket, label in zip(tickets, labels, strict=True)]
