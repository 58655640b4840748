"""Time a round of `endebias review` on 10,000 rows, with true labels as the reviewer.

    python -m benchmarks.review_round [TEXTS.csv]

A round lasts from the 25th decision until the page can fetch the next rows. The rows are drawn
here. A file with the columns text, label and true_label adds a case of real texts.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

from benchmarks.machine import processor
from endebias.cli.commands.review import open_session
from endebias.cli.learning_options import LearningOptions
from endebias.review.server.session import ROUND, Session

ROWS, ROUNDS = 10_000, 4


def cases(folder: Path, texts: list[str]) -> Iterator[tuple[str, Path, np.ndarray]]:
    """A name, a file whose target is y, and its true labels."""
    rng, table = np.random.default_rng(0), folder / "data.csv"
    wrong = rng.random(ROWS) < 0.2

    X, y = make_classification(ROWS, 20, n_informative=8, n_classes=3, random_state=0)
    given = np.where(wrong, rng.integers(0, 3, ROWS), y)
    pd.DataFrame(X).add_prefix("x").assign(y=given).to_csv(table, index=False)
    yield "table, 20 columns, 3 classes", table, y

    y = rng.integers(0, 6, ROWS)
    X = 0.15 * rng.normal(size=(6, 384))[y] + rng.normal(size=(ROWS, 384))
    np.savez(folder / "data.npz", X=X.astype("f4"), y=np.where(wrong, rng.permutation(y), y))
    yield "embedding, 384 wide, 6 classes", folder / "data.npz", y

    X, y = make_friedman1(ROWS, noise=1, random_state=0)
    given = np.where(rng.random(ROWS) < 0.02, 10 * y, y)
    pd.DataFrame(X).add_prefix("x").assign(y=given).to_csv(table, index=False)
    yield "table, 10 columns, a quantity", table, y

    for path in texts:
        rows = pd.read_csv(path, nrows=ROWS)
        rows[["text"]].assign(y=rows.label).to_csv(table, index=False)
        yield f"{len(rows):,} texts", table, rows.true_label.to_numpy()


def timed_round(session: Session, truth: np.ndarray) -> dict[str, float]:
    shown, decided = session.round(), dict(session.state()["checked"])
    tickets = dict(shown["tickets"])
    for row in [row for row in shown["advice"]["order"] if row not in decided][:ROUND]:
        asked = time.perf_counter()
        session.decide(row, str(truth[row]), tickets.get(row, ""))
    began, used = time.perf_counter(), time.process_time()
    while session.state()["busy"]:
        time.sleep(0.02)
    if trouble := session.state()["trouble"]:
        raise RuntimeError(trouble)
    return {
        "round_seconds": time.perf_counter() - began,
        "round_cpu_seconds": time.process_time() - used,
        "decision_seconds": began - asked,
    }


def main() -> None:
    medians = {}
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        for number, (name, path, truth) in enumerate(cases(Path(folder), sys.argv[1:])):
            session = open_session(LearningOptions(path, "y"), Path(folder, str(number)), 200)
            medians[name] = pd.DataFrame(
                timed_round(session, truth) for _ in range(ROUNDS)
            ).median()
    print(pd.DataFrame(medians).T.round(3).to_string())
    print(f"Medians of {ROUNDS} rounds, on {processor()}")


if __name__ == "__main__":
    main()
