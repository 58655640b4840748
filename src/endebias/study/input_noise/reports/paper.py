"""Tables 2, 3 and E.1 to E.4, with the published figures beneath ours."""

import re
from pathlib import Path

import pandas as pd

from endebias.core.csv import write_csv
from endebias.study.input_noise.scores import METRICS
from endebias.study.input_noise.settings import Design, InputNoise
from endebias.study.reporting.paper_table import PaperTable

KEYS = ["table", "case", "column", "metric"]
CLASSIFIERS = "the true (T), naive (N) and corrected (C) classifiers"
# Each table's title, and what its columns are.
TITLES = {
    "2": (f"Additive noise: {CLASSIFIERS}", ""),
    "3": (f"Berkson noise: {CLASSIFIERS}", ""),
    "E.1": ("Additive noise, corrected, by the number of precise rows", "Precise rows"),
    "E.2": ("Berkson noise, corrected, by the number of precise rows", "Precise rows"),
    "E.3": ("Additive noise, corrected with a misspecified noise model", "Situation"),
    "E.4": ("Berkson noise, corrected with a misspecified noise model", "Situation"),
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
    for number, table in cells.groupby("table"):
        stem = folder / "tables" / f"table{str(number).replace('.', '')}"
        _paper_table(str(number), table, design).write(stem, table)
    gaps = (cells["value"] - cells["published"]).abs().dropna()
    return {
        "published_cells": len(gaps),
        "mean_gap": gaps.mean() if len(gaps) else None,
        "largest_gap": gaps.max() if len(gaps) else None,
    }


def metric_cells(table: pd.DataFrame) -> pd.DataFrame:
    """The texts of a table whose spans are the four metrics, in the paper's order."""
    ordered = pd.concat(table[table["metric"] == metric] for metric in METRICS)
    return ordered.assign(
        span=ordered["metric"].map(METRICS) + " (%)",
        column=ordered["column"].map(_heading),
        ours=ordered["value"].map("{:.2f}".format, "ignore"),
        published=ordered["published"].map("{:.2f}".format, "ignore"),
    )


def _paper_table(number: str, table: pd.DataFrame, design: Design) -> PaperTable:
    title, corner = TITLES[number]
    cells = metric_cells(table)
    cells["row"] = cells["case"].astype(str) + "*" * ("Berkson" in title)
    # The appendix puts recall and F1 beneath accuracy and precision, in a second block.
    beneath = cells["metric"].isin(["recall", "f1"]) & number.startswith("E")
    cells["block"] = beneath.map({False: "Case", True: "Case "})
    caption = (
        f"{title}. Precise test inputs, {design.loss} loss; mean over {design.repetitions} "
        f"repetitions, with standard errors of at most {table['standard_error'].max():.2f}."
    )
    if len(table) > table["published"].count() > 0:
        caption += " A blank is illegible in our copy of the paper."
    return PaperTable("input-noise", number, caption, cells, corner)


def _heading(column: str) -> str:
    """`naive` is N, `n5000` is 5000 and `situation2` is 2."""
    return re.sub(r"\D", "", column) or column[0].upper()
