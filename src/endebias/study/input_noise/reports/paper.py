"""Tables 2, 3 and E.1 to E.4, with the published figures beside ours."""

import re
from pathlib import Path

import pandas as pd

from endebias.core.csv import write_csv
from endebias.study.input_noise.scores import METRICS
from endebias.study.input_noise.settings import InputNoise
from endebias.study.reporting.tables import write_table

KEYS = ["table", "case", "column", "metric"]
TITLES = {
    "2": "Additive noise",
    "3": "Berkson noise",
    "E.1": "Additive noise, corrected, by the number of precise rows",
    "E.2": "Berkson noise, corrected, by the number of precise rows",
    "E.3": "Additive noise, corrected with precise rows from a misspecified model",
    "E.4": "Berkson noise, corrected with precise rows from a misspecified model",
}
PUBLISHED_SETTINGS = {
    "additive": [(-1, 0.2), (-1.2, 0.2), (-1.4, 0.2), (-1, 0.4), (-1, 0.6), (-1, 0.8)],
    "berkson": [(-1, 1), (-1.2, 1), (-1.4, 1), (-1, 0.2), (-1, 0.5), (-1, 0.8)],
    "loss": "logistic",
    "noisy_rows": 1000,
    "precise_rows": 10_000,
    "situations": [(0, 0), (-0.2, 0.1), (0.2, -0.1), (-0.2, -0.1)],
}


def write_paper_tables(
    results: pd.DataFrame, published: pd.DataFrame, settings: InputNoise, folder: Path
) -> dict[str, float | None]:
    """Write results.csv and the six tables, and return the gaps to the published figures."""
    write_csv(results[[*KEYS, "value"]], folder / "results.csv")
    design = settings.design
    ours = dict(design) | dict(settings.paper)
    if any(ours[key] != value for key, value in PUBLISHED_SETTINGS.items()):
        published = published.iloc[:0]  # The same case number now means another experiment.
    cells = results.merge(published.rename(columns={"value": "published"}), how="left", on=KEYS)
    for name, table in cells.groupby("table"):
        caption = (
            f"Table {name}. {TITLES[str(name)]}; {design.loss} loss. Percent on precise test "
            f"inputs: mean ± standard error over {design.repetitions} repetitions."
        )
        if not published.empty:
            caption += " In brackets, the published figure where it is legible."
        stem = folder / "tables" / f"table{str(name).replace('.', '')}"
        write_table(stem, caption, _shown(table), table)
    gaps = (cells["value"] - cells["published"]).abs().dropna()
    return {
        "published_cells": len(gaps),
        "mean_gap": gaps.mean() if len(gaps) else None,
        "largest_gap": gaps.max() if len(gaps) else None,
    }


def with_published(value: float, spread: float, published: float) -> str:
    ours = f"{value:.2f}" if pd.isna(spread) else f"{value:.2f} ± {spread:.2f}"
    return ours if pd.isna(published) else f"{ours} [{published:.2f}]"


def side_by_side(cells: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """The `text` of each `column` as a column, keeping the order of `cells`."""
    wide = cells.pivot_table("text", rows, "column", aggfunc="first", sort=False).reset_index()
    return wide.rename(columns=_heading)


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    text = map(with_published, table["value"], table["standard_error"], table["published"])
    named = table.assign(text=list(text), metric=table["metric"].map(METRICS))
    order = named["metric"].map(list(METRICS.values()).index).argsort(kind="stable")
    return side_by_side(named.iloc[order.to_numpy()], ["metric", "case"])


def _heading(name: str) -> str:
    if size := re.fullmatch(r"n(\d+)", name):
        return f"{int(size[1]):,} rows"
    return re.sub(r"(\d+)", r" \1", name).capitalize()
