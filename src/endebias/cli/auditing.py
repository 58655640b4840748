"""`endebias audit`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.cli import quantities, story
from endebias.cli.predicting import with_identifier
from endebias.cli.predictions import read_predictions
from endebias.cli.source import Data, Source
from endebias.cli.terminal import recorded_notices, say, working
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed
from endebias.core.publishing import published
from endebias.crossfit.learners.given import Given, log_probabilities
from endebias.data.cells.categories import codes
from endebias.data.table import TEXT
from endebias.review.audit import Audit
from endebias.review.page.render import render
from endebias.review.verdicts import VERDICTS
from endebias.saved.outputs import check_file, check_folder

CSV, REPORT = "audit.csv", "report.html"


def run(
    source: Source,
    options: story.Options,
    probabilities: Path | None,
    budget: int,
    out: Path,
) -> None:
    check_folder(out)
    check_file(out / CSV, source.path, source.decisions, probabilities, source.corrected)
    with recorded_notices() as notices:
        data = replace(source, classes_first=True).read()
    if not data.examples.classes:
        if probabilities:
            raise EndebiasError(f"{data.target!r} is a quantity, and --probabilities need classes.")
        return _audit_quantity(source, data, options, budget, notices, out)
    features = data.X
    if probabilities:
        features = _own_model(probabilities, data, source)
        cue = "off" if options.cue in story.CHOICES else options.cue
        options = replace(options, estimator=Given(), cue=cue)
    with working("auditing"):
        outcome, result = story.investigate(data, features, options)
    order = result.to_check(budget).row.to_numpy()
    page = render(result, data, order, list(story.findings(outcome)), notices)
    _publish(page, _lines(result.rows, data, order), out)

    story.tell(outcome, result)
    _count_verdicts(result)
    for (group, label), line in result.accusations.head(24).iterrows():
        where = "" if group == "(all)" else f" in {group}"
        say(
            f"  {label!r}{where}: {line.mislabelled:,} mislabelled and {line.check:,} to check, "
            f"of {counted(line.rows, 'row')}"
        )
    source.write_corrected(data)
    say(f"Wrote {out / CSV} and {out / REPORT}")


def _audit_quantity(
    source: Source, data: Data, options: story.Options, budget: int, notices: list[str], out: Path
) -> None:
    with working("auditing"):
        outcome, result = quantities.investigate(data, options)
    order = result.to_check(budget).row.to_numpy()
    page = quantities.page(outcome, result, data, order, notices)
    _publish(page, _lines(quantities.in_full(result.rows), data, order), out)

    quantities.tell(outcome, result)
    _count_verdicts(result)
    source.write_corrected(data)
    say(f"Wrote {out / CSV} and {out / REPORT}")


def _publish(page: str, lines: pd.DataFrame, out: Path) -> None:
    with published(out) as draft:
        (draft / REPORT).write_text(page, encoding="utf-8", errors="replace")
        write_csv(lines, draft / CSV)


def _count_verdicts(result: Audit) -> None:
    counts = result.rows.verdict.value_counts()
    say(", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in VERDICTS))


def _own_model(path: Path, data: Data, source: Source) -> np.ndarray:
    examples, found = data.examples, read_predictions(path, data.examples.whole, source.dialect)
    classes = sorted(examples.classes or [])
    columns = codes(pd.Series(classes, dtype=TEXT), found.classes)
    if found.probabilities is None or len(found.classes) != len(classes) or (columns < 0).any():
        raise EndebiasError(
            f"{path} needs just the columns {listed([f'p_{c}' for c in classes], 10)}."
        )
    return log_probabilities(found.probabilities[examples.rows][:, columns], classes)


def _lines(lines: pd.DataFrame, data: Data, order: np.ndarray) -> pd.DataFrame:
    """A row without a label keeps its line, so that the lines match the input's."""
    examples = data.examples
    if len(order):
        lines = lines.assign(check_order=pd.Series(np.arange(1, len(order) + 1), order, "Int64"))
    whole = examples.whole
    lines = lines.set_axis(examples.rows).reindex(np.arange(len(whole))).assign(row=data.positions)
    lines["key"] = data.keys
    if data.roles.picture:
        lines["image"] = data.roles.picture.cells(whole).to_numpy()
    return with_identifier(lines, whole.column(data.identifier)) if data.identifier else lines
