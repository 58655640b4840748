"""`endebias review`: check rows in the browser while the model learns from them."""

import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from typer import Option

from endebias.cli import options as o
from endebias.cli.learning_options import LearningOptions
from endebias.cli.terminal import recorded_notices, say, working
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted

if TYPE_CHECKING:
    from endebias.review.page.overview import Overview
    from endebias.review.server.learner import Learner
    from endebias.review.server.session import Session

DECISIONS, PROGRESS, MODEL, LOCK = "decisions.csv", "progress.json", "model", ".review.lock"


@o.spread
def review(
    out: Annotated[
        Path, Option(metavar="DIR", help="For the decisions, the model and the corrected copy.")
    ],
    options: LearningOptions,
    budget: Annotated[
        int,
        Option(min=1, metavar="N", help="How many rows you plan to check. You may stop or go on."),
    ] = 200,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="On 127.0.0.1. With 0, any free one.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page, or only print its address.")] = True,
) -> None:
    """Check rows in the browser, and watch the model get better.

    Each decision is saved at once. Run the same command again to go on where you stopped.

    \b
    Examples:
      endebias review tickets.csv --target topic --out work
      endebias review photos --budget 100 --out work
    """
    from endebias.review.server.app import Server

    options = _checked(options, out)
    with _alone_in(out), o.on_device(options.device):
        session = open_session(options, out, budget)
        server = Server(session, port)
        say("", f"Review at {server.address}", "Finish in the page, or press Ctrl+C to pause.")
        if browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve()
    if not session.finished:
        made = counted(len(session.state()["checked"]), "decision")
        say("", f"Paused, with {made} in {out / DECISIONS}. Run the same command to go on.")


def _checked(options: LearningOptions, out: Path) -> LearningOptions:
    """With the name of the corrected copy, once nothing stands in the outputs' way."""
    from endebias.data.formats.reading import format_of
    from endebias.saved.folder import check_model_folder
    from endebias.saved.outputs import check_file, check_folder

    check_folder(out)
    if options.data.is_dir() and out.resolve().is_relative_to(options.data.resolve()):
        raise EndebiasError(f"--out {out} is inside {options.data}, whose folders are classes.")
    check_model_folder(out / MODEL)
    corrected = options.corrected or out / f"corrected{format_of(options.data) or '.csv'}"
    check_file(out / DECISIONS, options.data)
    if corrected.resolve() == (out / DECISIONS).resolve():
        raise EndebiasError(f"--corrected {corrected} would replace the decisions.")
    if options.data.exists():
        replace(
            options, corrected=corrected, decisions=options.decisions or out / DECISIONS
        ).check_corrected()
    return replace(options, corrected=corrected)


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    """Two commands would each write the whole decisions file, over the other's."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(out / LOCK).acquire(blocking=False)
    except Timeout:
        raise EndebiasError(
            f"Another review is running in {out}. Use its page, or stop it."
        ) from None
    with lock:
        yield


def open_session(options: LearningOptions, out: Path, budget: int) -> "Session":
    from endebias.cli import text
    from endebias.review.checked_file import CheckedFile
    from endebias.review.server.learner import Learner
    from endebias.review.server.ledger import Ledger
    from endebias.review.server.progress import Progress
    from endebias.review.server.session import Session

    resumed = (out / DECISIONS).exists()
    with recorded_notices() as notices:
        source = options.source(classes_first=True)
        file = CheckedFile.read(source, out / DECISIONS if resumed else options.decisions)
    say(*text.reading(file))
    progress, settings = Progress.read(out / PROGRESS, file), options.settings()
    if progress.cue and settings.cue == "auto":
        settings = replace(settings, cue=progress.cue)
    with working("auditing"):
        learner = Learner(file, settings, budget, notices)
    ledger = Ledger(out / DECISIONS, learner.rows)
    ledger.adopt(file)
    added = resumed and options.decisions and ledger.adopt(file.with_decisions(options.decisions))
    session = Session(learner, ledger, progress, partial(_save, learner, options, out))
    if added:
        session.learn()
    return session


def _save(learner: "Learner", options: LearningOptions, out: Path) -> "Overview":
    from endebias.cli import text
    from endebias.review.server.learner import result
    from endebias.saved.folder import check_model_folder

    check_model_folder(out / MODEL)
    file = learner.read_again(out / DECISIONS)
    with options.correcting(file):
        audit = learner.final(file)
        say(*text.scores(audit.held_out), *text.findings(audit), "")
        file.model(audit._trained, options.seed).write(out / MODEL)
        say(f"Saved the model in {out / MODEL}")
    use = f"endebias predict {out / MODEL} NEW_DATA --out predictions.csv"
    say(f"Next: {use}")
    written = [
        f"The model is in {out / MODEL}. To use it: {use}",
        f"The corrected copy is {options.corrected}.",
    ]
    return result(file, audit, written)
