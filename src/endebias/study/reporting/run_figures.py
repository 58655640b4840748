"""Figures drawn from the runs alone."""

from collections.abc import Collection, Mapping
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd

from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import colour, method_name, percent

KINDS = {"majority": "0.75", "minority": "mediumpurple", "flipped": "firebrick"}


def accuracy_curves(runs: pd.DataFrame) -> pd.DataFrame:
    scores = runs.groupby(["dataset", "method", "noise"], sort=False).worst_group_accuracy
    return scores.agg(worst_group_accuracy="mean", deviation="std").reset_index()


def plot_accuracy(
    curves: pd.DataFrame, captions: Mapping[str, str], stem: Path, privileged: Collection[str] = ()
) -> None:
    """A panel for each data set. A method that saw more than noisy labels has a dashed line."""
    datasets, rates, lines = curves.dataset.unique(), sorted(curves.noise.unique()), {}
    columns = 2 if len(datasets) == 4 else min(len(datasets), 3) or 1
    title = "Worst-group test accuracy, mean ± deviation, selected on true groups"
    figure, axes = panels(-(-len(datasets) // columns) or 1, columns, title, (5.2, 3.8))
    for axis, dataset in zip(axes.flat, datasets, strict=False):
        for method, line in curves[curves.dataset == dataset].groupby("method", sort=False):
            label = method_name(method) + " (privileged)" * (method in privileged)
            style = {"color": colour(method), "linestyle": "--" if method in privileged else "-"}
            mean, deviation = line.worst_group_accuracy, line.deviation
            [lines[label]] = axis.plot(line.noise, mean, marker="o", markersize=4, **style)
            axis.vlines(line.noise, mean - deviation, mean + deviation, style["color"], alpha=0.4)
        axis.set_xticks(rates, map(percent, rates))
        axis.set(xlabel="Flipped training labels", ylabel="Worst-group accuracy", ylim=(-0.02, 1))
        axis.set_title(fill(captions[dataset], 60), fontsize=9)
        axis.grid(alpha=0.3)
    for axis in axes.flat[len(datasets) :]:
        axis.set_visible(False)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=3 * columns, fontsize=9)
    save_figure(figure, stem)


def plot_chosen_sets(runs: pd.DataFrame, captions: Mapping[str, str], stem: Path) -> None:
    datasets = runs.dataset.unique()
    title = "What the oversampled set consists of (its mean size is above each bar)"
    figure, axes = panels(1, len(datasets), title, (6.4, 3.8))
    for axis, dataset in zip(axes[0], datasets, strict=True):
        chosen = runs[(runs.dataset == dataset) & runs.method.isin(["jtt", "end"])]
        columns = [f"set_{kind}" for kind in (*KINDS, "size")]
        means = chosen.reindex(columns=columns).groupby([chosen.noise, chosen.method]).mean()
        labels = [f"{method_name(method)}\n{percent(rate)}" for rate, method in means.index]
        bottom = np.zeros(len(means))
        for kind, shade in KINDS.items():
            bars = axis.bar(labels, means[f"set_{kind}"], bottom=bottom, color=shade, label=kind)
            bottom = bottom + means[f"set_{kind}"].to_numpy()
        axis.bar_label(bars, [f"{size:.0f}" for size in means.set_size], fontsize=8)
        axis.set(ylabel="Share of the set", xlabel="Method and noise", ylim=(0, 1.08))
        axis.set_title(fill(captions[dataset], 70), fontsize=9)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    save_figure(figure, stem)
