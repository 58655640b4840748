"""Checked rows, and which of them are a random sample.

Each sampled line of a decisions file has a ticket in its column `design`. The tickets are all that
the estimates need to know about how the sample was drawn, and they name no model and no group.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, notice
from endebias.data.cells.categories import identity
from endebias.metrics.eval_set import EvalSet, numbered
from endebias.metrics.sample import design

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
    def read(cls, text: str, label: str | None = None) -> Self | None:
        """None if the text was edited or the label has changed. A row that is gone has no label."""
        try:
            ticket = cls(*(int(field, 16) for field in text.lower()[1:].split("-")[:-1]))
        except (TypeError, ValueError):
            return None
        return ticket if label is None or ticket.text(label) == text.lower() else None


@dataclass(frozen=True)
class Checks:
    """What is known of the rows' true labels."""

    labels: np.ndarray  # each row's: as checked if it was, and otherwise as given
    known: np.ndarray  # whether each row was checked
    # A line for each row of a sample, as far as its review has got: the `sample`, the `row`, its
    # `weight` (one over its chance), and how many rows like it were `skipped`.
    sampled: pd.DataFrame
    tickets: pd.Series  # as written, by row, for every row that somebody has looked at

    @classmethod
    def of(
        cls, data: EvalSet, checked: np.ndarray, rows: Sequence[int], texts: Sequence[str]
    ) -> Self:
        """`checked` has each row's class or −1, or a quantity's value or NaN.

        `rows` and `texts` are the lines of the decisions: a row, or −1 if it is gone, and its
        ticket, or "" if it was picked in another way.
        """
        known, tickets = (
            checked >= 0 if data.classes else ~np.isnan(checked),
            [*map(Ticket.read, texts)],
        )
        picked = [row for row, ticket in zip(rows, tickets, strict=True) if not ticket]
        lines = pd.DataFrame(
            [(row, *astuple(ticket)) for row, ticket in zip(rows, tickets, strict=True) if ticket],
            columns=["row", "sample", "place", "population", "chance"],
            dtype=int,
        ).drop_duplicates(["sample", "place"])
        # A row that was also picked in another way stands for no others.
        lines.loc[lines.row.isin(picked) & known[lines.row], "row"] = -1
        if (outgrown := lines.population < len(known)).any():
            notice(
                f"The data has {len(known):,} labelled rows, but had "
                f"{lines.population[outgrown].max():,} when a sample was drawn. The new rows had "
                "no chance to be in it, so its checks count as known but not as a sample."
            )
        samples = [*_reviewed(lines[~outgrown], known)] or [lines[:0].assign(skipped=0.0)]
        sampled = pd.concat(samples).drop_duplicates("row")
        sampled = sampled.assign(weight=BILLION / sampled.chance)
        sampled = sampled[["sample", "row", "weight", "skipped"]].reset_index(drop=True)
        seen = pd.Series(texts, rows, object).sort_values(key=lambda t: t != "", kind="stable")
        seen = seen[seen.index.isin([*np.flatnonzero(known), *sampled.row])]
        labels = np.where(known, checked, data.labels)
        return cls(labels, known, sampled, seen[~seen.index.duplicated()])

    @property
    def checked(self) -> pd.DataFrame:
        """The sampled lines that were checked."""
        return self.sampled[self.known[self.sampled.row]]

    @property
    def is_sample(self) -> bool:
        """Whether the checks speak for every row."""
        return len(self.checked) > 0 or bool(self.known.all())

    def weights(self, data: EvalSet) -> np.ndarray:
        """How many rows each stands for: itself if it is checked, and if sampled, unchecked ones.

        Those are of its group, and for classes they agree with the models as it does. Without a
        sample the labels are believed, so every row stands for itself.
        """
        lines, weights = self.checked, self.known.astype(float)
        if lines.empty:
            return np.ones(len(data))
        # A sample may be unfinished or one of several, so its chances are known only in proportion.
        samples = lines.groupby("sample").weight
        shares = lines.weight / samples.transform("mean")
        shares = (shares * ((~self.known).sum() / len(lines) + 1) - 1).clip(1e-9).to_numpy()
        block = (
            numbered(data.groups, design.agreement(data.opinions)) if data.classes else data.groups
        )
        unchecked, where = np.bincount(block, ~self.known), block[lines.row]
        weights[lines.row] += unchecked[where] * shares / np.bincount(where, shares)[where]
        return weights

    def counts(self) -> dict[str, int]:
        return {
            "sampled": len(self.checked),
            "skipped": round(self.sampled.skipped.sum()),
            "known": int(self.known.sum()) - len(self.checked),
        }


def _reviewed(lines: pd.DataFrame, known: np.ndarray) -> Iterator[pd.DataFrame]:
    """Each sample up to where its reviewer stopped. The order is random, so that is a sample too.

    The stop is where checked lines most outnumber open ones. Open lines before it were skipped.
    So were deleted lines, whose rows are unknown, but were drawn as the others were.
    """
    for _, sample in lines.sort_values("place").groupby("sample"):
        gone = np.cumsum(sample.row < 0)
        sample = sample.assign(place=sample.place - gone)[sample.row >= 0]
        done = known[sample.row]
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
    data: EvalSet, checks: Checks | None, budget: int, seed: int
) -> tuple[np.ndarray, list[str]]:
    """Rows that nobody has looked at, in the order in which to check them, and their tickets."""
    open_rows = np.arange(len(data))
    if checks:
        open_rows = np.setdiff1d(open_rows[~checks.known], checks.sampled.row)
    if not len(open_rows):
        raise EndebiasError("Every row has been looked at, so there is none left to draw.")
    rng = np.random.default_rng([seed, len(open_rows)])
    rows, chances = design.draw(data, open_rows, budget, rng)
    sample = int(hashlib.sha256(rows.tobytes() + chances.tobytes()).hexdigest()[:6], 16)
    tickets = (
        Ticket(sample, place, len(data), int(np.ceil(chance * BILLION)))
        for place, chance in enumerate(chances, 1)
    )
    return rows, [ticket.text(_label(data, row)) for ticket, row in zip(tickets, rows, strict=True)]


def broken_tickets(data: EvalSet, rows: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """Which were edited, or are on a row whose label has changed. A row of −1 has no label."""
    lines = zip(texts, (None if row < 0 else _label(data, row) for row in rows), strict=True)
    return np.array([bool(text) and not Ticket.read(text, label) for text, label in lines], bool)


def _label(data: EvalSet, row: int) -> str:
    return data.classes[data.labels[row]] if data.classes else f"{data.labels[row]:.12g}"
