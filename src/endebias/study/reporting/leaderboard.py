"""Every method under every selection rule, with what each row was allowed to see."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps

from endebias.study.common.privileges import PRIVILEGES
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import RULES, method_name, percent, with_empty_sets
from endebias.study.reporting.tables import write_table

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


def write_leaderboard(board: pd.DataFrame, captions: Mapping[str, str], stem: Path) -> None:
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
                row[percent(cell.noise)] = with_empty_sets(text, repeats - cell.repeats, repeats)
            rows.append(row)
    caption = (
        f"Worst-group test accuracy by noise rate: the mean of {repeats} repeats, "
        "with a 95% bootstrap interval over repeats and test rows. A method with one trial and no "
        "epochs ignores selection. "
        + " ".join(f"{name}: {captions[name]}." for name in board.dataset.unique())
    )
    write_table(stem, caption, pd.DataFrame(rows), board)


def plot_leaderboard(board: pd.DataFrame, captions: Mapping[str, str], stem: Path) -> None:
    """A row of panels a data set, a column a rule."""
    datasets, rules, methods = (board[k].unique() for k in ("dataset", "selection", "method"))
    rates = sorted(board.noise.unique())
    colours = dict(zip(rates, colormaps["viridis"](np.linspace(0, 0.9, len(rates))), strict=True))
    title = "Worst-group test accuracy, with 95% intervals. † saw groups in training."
    figure, axes = panels(len(datasets), len(rules), title, (4.6, 1.3 + 0.24 * len(methods)))
    privileged = set(board.method[board.privileges != ""])
    labels = [method_name(m) + (" †" if m in privileged else "") for m in methods]
    for row, dataset in zip(axes, datasets, strict=True):
        for axis, rule in zip(row, rules, strict=True):
            block = board[(board.dataset == dataset) & (board.selection == rule)]
            for rate, cells in block.groupby("noise"):
                shift = 0.7 * ((rates.index(rate) + 0.5) / len(rates) - 0.5)
                height = cells.method.map(list(methods).index) + shift
                axis.hlines(height, cells.low, cells.high, color=colours[rate], linewidth=1)
                style = {"color": colours[rate], "markersize": 4, "label": f"{percent(rate)} noise"}
                axis.plot(cells.worst_group_accuracy, height, "o", **style)
            axis.set_yticks(range(len(methods)), labels if axis is row[0] else [], fontsize=8)
            axis.set_yticks(np.arange(len(methods)) + 0.5, minor=True)
            axis.tick_params(axis="y", which="both", length=0)
            axis.grid(axis="y", which="minor", alpha=0.4)
            axis.grid(axis="x", alpha=0.2)
            axis.set(xlim=(0, 1), ylim=(len(methods) - 0.5, -0.5))
            axis.set_title(f"{dataset}\nselected on {RULES[rule]}", fontsize=9)
        row[0].set_xlabel(fill(captions[dataset], 60), fontsize=8)
    handles = axes[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=len(rates), fontsize=9)
    save_figure(figure, stem)
