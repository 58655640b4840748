"""A review in progress. Decisions come from any tab, and a thread refits behind them."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from threading import Lock, RLock, Thread
from typing import Any

from endebias.core.errors import EndebiasError
from endebias.review.page.listing import advice_data
from endebias.review.page.overview import Overview
from endebias.review.page.render import filled, overview_parts, served_data, served_page
from endebias.review.server.learner import Learner, Round
from endebias.review.server.ledger import Ledger
from endebias.review.server.progress import Progress

ROUND = 25  # decisions


class Refusal(Exception):
    """The request was understood, and nothing was changed."""


class Session:
    def __init__(
        self, learner: Learner, ledger: Ledger, progress: Progress, save: Callable[[], Overview]
    ) -> None:
        """`save` writes the model and the copy, and says what came of them."""
        self.rows, self._learner, self._ledger, self._save = learner.rows, learner, ledger, save
        self._lock, self._fitting = RLock(), Lock()
        self._data = served_data(self.rows, learner.first.advice)
        self._data["edition"] = secrets.token_hex(4)
        self._progress = progress
        self._version = self._unlearnt = self._rounds = 0
        self._busy = self.finished = False
        self._trouble = self._cue = ""
        self._take(learner.first)

    def page(self) -> str:
        with self._lock:
            live = {"state": self.state(), "round": self.round()}
        title = f"Review of {self.rows.table.path.resolve().name}"
        return served_page(title, self.rows, self._data | live)

    def state(self, known: int | None = None) -> dict[str, Any]:
        """With the decisions, unless the tab has them already from the version that is `known`."""
        with self._lock:
            cue = self._learner.settings.cue
            return {
                "version": self._version,
                "checked": None if known == self._version else [*self._ledger.checked.items()],
                "round": self._rounds,
                "busy": self._busy,
                "trouble": self._trouble,
                "budget": min(self._learner.budget, len(self.rows.table)),
                "cue": None if cue == "auto" else cue,
            }

    def round(self) -> dict[str, Any]:
        with self._lock:
            lines, progress = self._ledger.lines, self._progress
            # A row that was decided with its label on show is in no sample, even if drawn since.
            tickets = progress.sample | {row: line.get("design") for row, line in lines.items()}
            order = [*lines, *(row for row in self._order if row not in lines)]
            return {
                "number": self._rounds,
                "advice": self._advice | {"order": order},
                "tickets": [(row, ticket) for row, ticket in tickets.items() if ticket],
                "overview": self._overview,
                "cue": self._cue,
                "history": progress.history,
            }

    def decide(self, row: int, checked: str, ticket: str) -> None:
        """`ticket` is the one under which the tab showed the row, if it hid the label."""
        with self._lock:
            if self.finished:
                raise Refusal("This review is being finished. Run it again to go on.")
            if not 0 <= row < len(self.rows.table):
                raise Refusal("The data has no such row.")
            if checked and (why := self._learner.objection(checked, self._ledger.checked.values())):
                raise Refusal(why)
            sample = self._progress.sample
            if earlier := self._ledger.lines.get(row, {}).get("design"):
                sample.setdefault(row, earlier)  # so that an undo does not lose it
            self._ledger.record(row, checked, ticket if ticket == sample.get(row) else "")
            self._version += 1
            self._unlearnt += 1
            if self._unlearnt >= ROUND or all(each in self._ledger.lines for each in self._order):
                self.learn()

    def answer_cue(self, answer: str) -> None:
        if answer not in ("accept", "off"):
            raise Refusal("A cue is accepted, or off.")
        with self._lock:
            self._progress.cue = answer  # type: ignore[assignment]
            self._progress.write()
            self._learner.settings = replace(self._learner.settings, cue=answer)
            self._version += 1
            self.learn()

    def learn(self) -> None:
        """Start a round in the background, or another after the one that is running."""
        with self._lock:
            self._unlearnt = ROUND
            if not self._busy:
                self._busy = True
                Thread(target=self._learn, daemon=True).start()

    def finish(self) -> str:
        with self._lock:
            if self.finished:
                raise Refusal("This review is being finished in another tab.")
            self.finished = True
        try:
            with self._fitting:
                return filled("result", overview=self._save())
        except Exception as error:  # The decisions are safe, so the review goes on.
            self.finished = False
            raise Refusal(_reason(error)) from error

    def _learn(self) -> None:
        while True:
            with self._lock:
                if self._unlearnt < ROUND or self.finished:
                    self._busy = False
                    return
                self._unlearnt = 0
            try:
                with self._fitting:
                    self._take(self._learner.refit(self._ledger.path))
            except Exception as error:  # Whatever went wrong, the reviewer can go on.
                self._trouble = f"Decisions are saved, but the last refit failed: {_reason(error)}"

    def _take(self, new: Round) -> None:
        advice = advice_data(new.advice, self.rows)
        overview = filled("overview", **overview_parts(self.rows, new.advice, new.overview))
        with self._lock:
            self._order = self._progress.next_rows(new.advice, self._ledger.lines)
            self._progress.note(new.guide)
            self._progress.write()
            self._advice, self._overview, self._trouble = advice, overview, ""
            self._cue = filled("cue", values=new.cue) if len(new.cue) > 1 else self._cue
            self._rounds += 1


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, EndebiasError | OSError) else repr(error)
