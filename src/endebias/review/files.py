"""`audit`'s files: audit.csv with a line for each row, the page, and a user's probabilities."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.notices import listed
from endebias.core.publishing import published
from endebias.crossfit.learners.given import log_probabilities
from endebias.data.cells.categories import codes
from endebias.data.table import TEXT
from endebias.metrics.predictions import read_predictions
from endebias.review.audit import Audit
from endebias.review.checked_file import CheckedFile
from endebias.review.page.audit import audit_page
from endebias.saved.predict import with_identifier

CSV, REPORT = "audit.csv", "report.html"
# A price or a date needs more than the CSV writer's six digits.
DIGITS = {
    "label": 15,
    "suggested_label": 15,
    "expected": 8,
    "plausible_low": 8,
    "plausible_high": 8,
}


def write_audit(
    out: Path, file: CheckedFile, audit: Audit, budget: int, notices: Sequence[str]
) -> None:
    picks = audit.to_check(budget)
    page, lines = audit_page(file, audit, picks, notices), _lines(file, audit.rows, picks)
    with published(out) as draft:
        (draft / REPORT).write_text(page, encoding="utf-8", errors="replace")
        write_csv(lines, draft / CSV)


def read_probabilities(path: Path, file: CheckedFile) -> np.ndarray:
    """The logarithms of a user's own model's, for the data set's rows and classes."""
    dataset = file.dataset
    if not (classes := dataset.class_names):
        raise EndebiasError(f"{dataset.target!r} is a quantity, and --probabilities need classes.")
    found = read_predictions(path, file.items, file.source.dialect, file.identifier)
    columns = codes(pd.Series(classes, dtype=TEXT), found.classes)
    if found.probabilities is None or len(found.classes) != len(classes) or (columns < 0).any():
        raise EndebiasError(
            f"{path} needs just the columns {listed([f'p_{c}' for c in classes], 10)}."
        )
    return log_probabilities(found.probabilities[dataset.rows][:, columns], classes)


def _lines(file: CheckedFile, lines: pd.DataFrame, picks: pd.DataFrame) -> pd.DataFrame:
    """A row without a label keeps its line, so that the lines match the input's."""
    dataset, order = file.dataset, picks.row.to_numpy()
    if dataset.classes is None:
        texts = {
            n: lines[n].map(f"{{:.{d}g}}".format, na_action="ignore") for n, d in DIGITS.items()
        }
        lines = lines.assign(**texts)
    if len(order):
        places = pd.Series(np.arange(1, len(order) + 1), order, "Int64")
        lines = lines.assign(check_order=places, design=picks.design.set_axis(order))
    lines = lines.set_axis(dataset.rows).reindex(dataset.index)
    lines = lines.assign(row=file.positions, key=file.keys)
    if picture := dataset.roles.picture:
        lines["image"] = picture.cells(file.items).to_numpy()
    return with_identifier(lines, file.items.column(file.identifier)) if file.identifier else lines
