"""`endebias evaluate --sample`: rows to check, as a page and as a file for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from endebias.cli.terminal import say
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted
from endebias.core.publishing import current, published
from endebias.data.cells.categories import as_text
from endebias.data.columns.encoding import Input
from endebias.data.formats.reading import read_table
from endebias.data.table import Table, folded
from endebias.review.decisions.keys import row_keys
from endebias.review.page.render import review_page
from endebias.review.page.rows import Rows
from endebias.saved.outputs import check_file, check_folder

BUDGET = 200
DECISIONS, PAGE = "decisions.csv", "report.html"


def check(folder: Path | None, budget: int | None, decisions: list[Path], data: list[Path]) -> None:
    """Somebody's checks are replaced only by a file that carries them on."""
    if not folder:
        if budget:
            raise EndebiasError("--budget needs --sample, the folder for the rows to check.")
        return
    check_folder(folder)
    check_file(folder / DECISIONS, *data)
    old = current(folder / DECISIONS)
    if old.exists() and not any(
        current(p).exists() and old.samefile(current(p)) for p in decisions
    ):
        lines = read_table(old, ["checked"])
        if not lines.match("checked") or (as_text(lines.column("checked")) != "").any():
            raise EndebiasError(
                f"{old} holds decisions, which a new sample would replace. Give it as "
                "--decisions to add to them, or name another folder."
            )


def write(
    folder: Path,
    lines: pd.DataFrame,
    data: Table,
    target: str,
    identifier: str | None,
    classes: list[str],
    inputs: Sequence[Input],
) -> None:
    """Neither file shows a label or a model's answer, which would sway the reviewer."""
    rows, target = lines.row.to_numpy(), str(data.column(target).name)
    table, keys = data.take(rows), row_keys(data, target, identifier)[rows]
    identifier = identifier and str(table.column(identifier).name)
    names = {"prediction", *(folded(f"p_{name}") for name in classes)}
    hide = [name for name in table.cells if folded(name) in names]
    shown = Rows(
        table,
        keys=keys,
        positions=rows,
        labels=None,
        classes=classes,
        target=target,
        inputs=inputs,
        hide=hide,
        identifier=identifier,
        checked=lines.checked.to_numpy(),
        carried=lines[["design"]],
    )
    file = lines[["row", "checked"]].assign(key=keys)
    if identifier and folded(identifier) not in (*file, "label", "design"):
        file[identifier] = as_text(table.cells[identifier]).to_numpy()
    page = review_page(f"Rows to check in {data.path.resolve().name}", shown)
    with published(folder) as draft:
        (draft / PAGE).write_text(page, encoding="utf-8", errors="replace")
        write_csv(file.assign(design=lines.design), draft / DECISIONS)
    say(
        f"Wrote {counted(lines.checked.isna().sum(), 'row')} to check. Give each its true class, "
        f"in order, in {folder / PAGE} or under checked in {folder / DECISIONS}.",
        "Then give that file, or the page's download, as --decisions. You may stop at any row.",
    )
