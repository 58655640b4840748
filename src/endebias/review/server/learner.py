"""All that a review asks of the library: an audit for each round, and a model at the end."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, quietly
from endebias.data.cells.categories import codes, is_missing
from endebias.data.cells.numbers import LARGEST, parse_numbers
from endebias.data.checks import likely_meant
from endebias.data.dataset import Dataset
from endebias.data.table import TEXT
from endebias.review.audit import Audit, investigate
from endebias.review.checked_file import CheckedFile
from endebias.review.findings import held_out_tables
from endebias.review.page.audit import advice_of, overview_of, rows_of
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.rows import Advice
from endebias.robust.learning import Start
from endebias.robust.settings import Settings

FEWEST_PICKS = 100  # so that a quick reviewer has rows to check during a refit
MOVED = 0.1  # standard deviations of its predictions, for a quantity's to count as changed


@dataclass(frozen=True)
class CueValue:
    description: str
    summary: str
    examples: Sequence[int]


@dataclass(frozen=True)
class Round:
    advice: Advice
    overview: Overview
    cue: list[CueValue]  # if one was found
    guide: dict[str, float]  # checks, wrong, score, plain and changed; NaN where unknown


class Learner:
    def __init__(
        self, file: CheckedFile, settings: Settings, budget: int, notices: Sequence[str] = ()
    ) -> None:
        self.file, self.settings, self.budget, self._notices = file, settings, budget, notices
        self._predictions: np.ndarray | None = None
        self._start: Start | None = None
        with quietly():  # The page shows the cautions.
            audit = self._audit(file.dataset)
            self.rows, self.first = rows_of(file, audit), self._round(file, audit)

    def refit(self, decisions: Path) -> Round:
        with quietly():
            file = self.file.with_decisions(decisions if decisions.exists() else None)
            if len(file.dataset) != len(self.file.dataset):
                raise EndebiasError("A row that has no label has lost its decision.")
            return self._round(file, self._audit(file.dataset))

    def read_again(self, decisions: Path) -> CheckedFile:
        """The data may have been edited during the review."""
        with quietly():
            return CheckedFile.read(self.file.source, decisions if decisions.exists() else None)

    def final(self, file: CheckedFile) -> Audit:
        return investigate(file.dataset, self.settings)

    def objection(self, answer: str, earlier: Collection[str]) -> str | None:
        """Why a decisions file with this answer would be refused."""
        cells, table = pd.Series([answer], dtype=TEXT), self.rows.table
        if not (classes := self.rows.classes):
            value = parse_numbers(replace(table, decimal="."), cells)[0][0]
            return None if abs(value) <= LARGEST else "That is not a number."
        known = [*dict.fromkeys([*classes, *earlier])]
        if codes(cells, known)[0] >= 0:
            return None
        if is_missing(cells)[0]:
            return f"“{answer}” would be read as no class. Give it another name."
        added = known[len(classes) :]
        meant = likely_meant(answer, known) or next(
            (n for n in added if likely_meant(n, [answer])), None
        )
        return meant and f"That is too like “{meant}”. Choose that, or a name that differs more."

    def _audit(self, dataset: Dataset) -> Audit:
        """What needs no checks is learnt once, and a round refits only the simplest learner."""
        settings, start = self.settings, self._start
        if dataset.classes is None:
            quick = "linear" if settings.estimator == "auto" else settings.estimator
            return investigate(dataset, replace(settings, estimator=quick))
        if not (start and start.serves(dataset, settings)):
            self._start = Start.of(dataset, settings).quick()
        return investigate(dataset, settings, start=self._start)

    def _round(self, file: CheckedFile, audit: Audit) -> Round:
        picks = audit.to_check(max(self.budget, FEWEST_PICKS))
        guide = {"checks": file.dataset.is_checked.sum(), "changed": self._changed(file, audit)}
        return Round(
            advice_of(audit, picks),
            overview_of(file, audit, self._notices),
            [_cue_value(group) for group in audit.groups.itertuples() if group.kind == "cue"],
            guide | _estimates(audit),
        )

    def _changed(self, file: CheckedFile, audit: Audit) -> float:
        """How many held-out predictions differ from the last round's."""
        trained, classes, before = audit._trained, file.dataset.classes, self._predictions
        values = trained.held_out[trained.method].values
        self._predictions = now = values if classes is None else classes[values]
        if before is None:
            return np.nan
        moved = np.abs(now - before) > MOVED * np.nanstd(now) if classes is None else now != before
        return moved.sum()


def result(file: CheckedFile, audit: Audit, written: Sequence[str]) -> Overview:
    tables = held_out_tables(audit.held_out)
    sheets = [Sheet(title, table.reset_index(names="Model")) for title, table in tables]
    cautions = list(audit.cautions)
    if lost := len(file.decisions.lost) if file.decisions else 0:
        cautions.append(f"Left out {counted(lost, 'decision')} whose row is gone or has changed.")
    return Overview(audit.findings, cautions, sheets, written)


def _estimates(audit: Audit) -> dict[str, float]:
    """By the random sample, once a few of its rows are checked."""
    if not audit.wrong_share or "true" not in audit.held_out.index:
        return {}
    scores = audit.held_out.estimate["true"].groupby("model").first()
    return {"wrong": audit.wrong_share.estimate, "score": scores.robust, "plain": scores.plain}


def _cue_value(group: pd.Series) -> CueValue:
    name, share = max(group.class_shares.items(), key=lambda item: item[1])
    summary = f"{counted(group.rows, 'row')}, of which {share:.0%} are “{name}”"
    return CueValue(group.description, summary, group.examples)
