"""Every method under every selection rule, with what each row was allowed to see."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.study.common.privileges import PRIVILEGES
from endebias.study.reporting.names import (
    RULES,
    empty_sets_note,
    method_name,
    percent,
    with_empty_sets,
)
from endebias.study.reporting.tables import write_markdown

KEYS = ["dataset", "selection", "method", "privileges", "noise"]
DRAWS = 1000


def bootstrap_interval(
    runs: pd.DataFrame, rng: np.random.Generator, pooled: bool = False
) -> tuple[float, float]:
    """95% for the mean worst-group accuracy, resampling repeats and each group's test rows."""
    accuracies = runs.filter(regex=r"^group\d+_accuracy").dropna(axis=1).to_numpy()
    counts = runs.filter(regex=r"^group\d+_count").dropna(axis=1).to_numpy()
    if pooled:  # Folds test each row once, so together they are one run.
        accuracies, counts = accuracies.mean(0, keepdims=True), counts.sum(0, keepdims=True)
    # Repeats share their test rows, so one draw moves a group the same way in all of them.
    luck = rng.standard_normal((DRAWS, 1, accuracies.shape[1]))
    redrawn = (accuracies + luck * np.sqrt(accuracies * (1 - accuracies) / counts)).clip(0, 1)
    repeats = rng.integers(len(counts), size=(DRAWS, len(counts)))
    means = np.take_along_axis(redrawn.min(axis=2), repeats, axis=1).mean(axis=1)
    return tuple(np.quantile(means, [0.025, 0.975]))


def standings(runs: pd.DataFrame, datasets: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    rows = []
    for key, cell in runs.fillna({"privileges": ""}).groupby(KEYS, sort=False):
        about = datasets[key[0]]
        too_small, pooled = about.get("too_small", ()), about.get("pooled", False)
        small = [f"group{g}_{part}" for g in too_small for part in ("accuracy", "count")]
        counted = cell.drop(columns=small, errors="ignore").dropna(subset="worst_group_accuracy")
        rng = np.random.default_rng(0)
        low, high = bootstrap_interval(counted, rng, pooled) if len(counted) else (np.nan, np.nan)
        scores = cell[["worst_group_accuracy", "accuracy"]].mean().to_dict()
        extra = {"low": low, "high": high, "repeats": len(counted), "trials": cell.trials.max()}
        rows.append(dict(zip(KEYS, key, strict=True)) | scores | extra)
    return pd.DataFrame(rows)


def write_leaderboard(board: pd.DataFrame, captions: Mapping[str, str], path: Path) -> None:
    rows, repeats = [], board.repeats.max()
    for (dataset, rule), block in board.groupby(["dataset", "selection"], sort=False):
        ranking = block.groupby("method").worst_group_accuracy.mean().sort_values(ascending=False)
        for method in ranking.index:
            cells = block[block.method == method]
            seen = [PRIVILEGES[name] for name in cells.privileges.iloc[0].split()]
            row = {
                "Data": dataset,
                "Method": method_name(method),
                "Training saw": ", ".join(["noisy labels", *seen]),
                "Selection saw": RULES[rule],
            }
            for cell in cells.itertuples():
                text = f"{cell.worst_group_accuracy:.3f} [{cell.low:.2f}, {cell.high:.2f}]"
                row[percent(cell.noise)] = with_empty_sets(text, cell.repeats, repeats)
            rows.append(row)
    caption = (
        f"Worst-group test accuracy by noise rate: the mean of {repeats} repeats, "
        "with a 95% bootstrap interval over repeats and test rows. A method with one trial and no "
        "epochs ignores selection. "
        + " ".join(f"{name}: {captions[name]}." for name in board.dataset.unique())
        + empty_sets_note(board.repeats, repeats)
    )
    write_markdown(path, caption, pd.DataFrame(rows))


def chosen_methods(runs: pd.DataFrame) -> list[str]:
    """For a figure: ERM, END, ours, and the best other method with and without privileges."""
    chosen = ["erm", "end", "robust"]
    others = runs[~runs.method.isin([*chosen, "robust_given_attribute"])]
    for _, kind in others.groupby(others.privileges.notna()):
        chosen.append(str(kind.groupby("method").worst_group_accuracy.mean().idxmax()))
    return chosen
