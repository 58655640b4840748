"""A random sample to check, as a page and as a file for a spreadsheet. Neither shows a label."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.core.publishing import current, published
from endebias.data.cells.categories import as_text, codes, identity, is_missing
from endebias.data.cells.numbers import parse_numbers
from endebias.data.formats.reading import read_table
from endebias.data.table import Table, folded
from endebias.review.decisions.checked_values import Spelling
from endebias.review.decisions.keys import row_keys
from endebias.review.page.render import review_page
from endebias.review.page.rows import Rows
from endebias.saved.description import Description
from endebias.saved.outputs import check_file, check_folder

DECISIONS, PAGE = "decisions.csv", "report.html"
MOST_TO_READ = 2000  # rows, to find the columns that give the label away
OPINION, COPY = 0.3, 0.95  # agreement with the labels beyond chance, from 0 to 1
MOST_WORDS = 5  # in a cell, on average. Longer text is evidence, even if it names the class.


def check_sample_folder(folder: Path, decisions: list[Path], inputs: list[Path]) -> None:
    """Somebody's checks are replaced only by a file that carries them on."""
    check_folder(folder)
    check_file(folder / DECISIONS, *inputs)
    old, given = current(folder / DECISIONS), [current(path) for path in decisions]
    if old.exists() and not any(path.exists() and old.samefile(path) for path in given):
        lines = read_table(old, ["checked"])
        if not lines.match("checked") or (as_text(lines.column("checked")) != "").any():
            raise EndebiasError(
                f"{old} holds decisions, which a new sample would replace. Give it as "
                "--decisions to add to them, or name another folder."
            )


def write_sample(
    folder: Path,
    lines: pd.DataFrame,
    data: Table,
    target: str,
    identifier: str | None,
    classes: list[str],
    models: Sequence[Description],
) -> None:
    """`lines` come from `Evaluation.to_check`. A label or a prediction would sway the reviewer."""
    rows, target = lines.row.to_numpy(), str(data.column(target).name)
    table, keys = data.take(rows), row_keys(data, target, identifier)[rows]
    hide = list(_giveaways(data, target, classes, models))
    if hide:
        notice(f"The page hides {listed(hide, 10)}, which would give the label away.")
    identifier = identifier and str(table.column(identifier).name)
    identifier = None if identifier in hide else identifier
    shown = Rows(
        table,
        keys=keys,
        positions=rows,
        labels=None,
        classes=classes or None,
        target=target,
        inputs=models[0].inputs if models else (),
        hide=hide,
        identifier=identifier,
        checked=lines.checked.to_numpy(),
        design=lines.design,
    )
    file = lines[["row", "checked"]].assign(key=keys)
    if not classes:
        spelling = Spelling.of(data, data.cells[target])
        file["checked"] = lines.checked.map(spelling.plain, na_action="ignore")
    if identifier and folded(identifier) not in (*file, "label", "design"):
        file[identifier] = as_text(table.cells[identifier]).to_numpy()
    page = review_page(f"Rows to check in {data.path.resolve().name}", shown)
    with published(folder) as draft:
        (draft / PAGE).write_text(page, encoding="utf-8", errors="replace")
        write_csv(file.assign(design=lines.design), draft / DECISIONS)


def _giveaways(
    data: Table, target: str, classes: list[str], models: Sequence[Description]
) -> Iterator[str]:
    """Columns of labels or predictions, by their names or by how they agree with the target.

    A model's input is evidence, so it is hidden only if it all but copies the label.
    """
    named = ["prediction", *(f"p_{name}" for name in classes)]
    named += [name for model in models for name in (model.target, *model.label_columns)]
    inputs = {data.match(column.name) for model in models for column in model.inputs}
    rng = np.random.default_rng(0)
    labelled = np.flatnonzero(~is_missing(data.cells[target], data.literal))
    table = data.take(rng.permutation(labelled)[:MOST_TO_READ])
    known, agrees = {*map(data.match, named)}, _names_class if classes else _repeats_value
    for name in table.cells.columns.drop(target):
        if name in known or agrees(table, table.cells[name], target, classes, name in inputs):
            yield name


def _names_class(
    table: Table, cells: pd.Series, target: str, classes: list[str], is_input: bool
) -> bool:
    """As a second opinion does, a list of votes, a path such as cat/1.jpg, or a class's code."""
    filled = ~is_missing(cells, table.literal)
    every = codes(table.cells[target], classes)
    texts, labels = as_text(cells)[filled].map(identity), every[filled]
    if not filled.any() or texts.str.count(" ").mean() >= MOST_WORDS:
        return False
    patterns = [re.compile(rf"(?<![^\W_]){re.escape(identity(c))}(?![^\W_])") for c in classes]
    own, chance = (
        np.mean(
            [bool(patterns[label].search(text)) for text, label in zip(texts, some, strict=False)]
        )
        for some in (labels, every[::-1])
    )
    if own - chance > (COPY if is_input else OPINION) * (1 - chance):
        return True
    if is_input:
        return False
    if filled.mean() < 0.5 and (codes(cells[filled], classes) >= 0).all():  # checked rows
        return True
    if texts.nunique() > len(texts) / 10:
        return False
    counts = pd.crosstab(texts.to_numpy(), labels).to_numpy()
    guessed, commonest = counts.max(axis=1).sum(), counts.sum(axis=0).max()
    return bool(guessed - commonest > COPY * (len(texts) - commonest))


def _repeats_value(
    table: Table, cells: pd.Series, target: str, classes: list[str], is_input: bool
) -> bool:
    """As a checked value does, or the same one in other units."""
    values, labels = (parse_numbers(table, column)[0] for column in (cells, table.cells[target]))
    if not (both := np.isfinite(values) & np.isfinite(labels)).any():
        return False
    own, chance = (np.mean(values[both] == some[both]) for some in (labels, labels[::-1]))
    if own - chance > (COPY if is_input else OPINION) * (1 - chance):
        return True
    ranks = pd.DataFrame({"values": values, "labels": labels}).corr("spearman", min_periods=10)
    return not is_input and abs(ranks.to_numpy()[0, 1]) > COPY
