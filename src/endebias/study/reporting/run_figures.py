"""Figures drawn from the runs alone."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib import colormaps

from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import HEADLINE, method_name, percent

PAIRED = colormaps["tab20"](range(20))  # dark and light in turn
KINDS = {"majority": "0.75", "minority": "tab:blue", "flipped": "tab:red"}


def plot_accuracy(curves: pd.DataFrame, captions: Mapping[str, str], stem: Path) -> None:
    datasets = curves.dataset.unique()
    title = "Worst-group test accuracy, mean ± deviation, selected on true groups"
    figure, axes = panels(1, len(datasets), title, (5.6, 4.0))
    for axis, dataset in zip(axes[0], datasets, strict=True):
        axis.set_prop_cycle(color=[*PAIRED[::2], *PAIRED[1::2]])
        for method, line in curves[curves.dataset == dataset].groupby("method", sort=False):
            style = {"marker": "o", "capsize": 3, "label": method_name(method)}
            style["linestyle"] = "-" if method in HEADLINE else ":"
            axis.errorbar(line.noise, line.worst_group_accuracy, line.deviation, **style)
        rates = curves.noise.unique()
        axis.set_xticks(rates, map(percent, rates))
        axis.set(xlabel="Flipped training labels", ylabel="Worst-group accuracy", ylim=(-0.02, 1))
        axis.set_title(fill(captions[dataset], 60), fontsize=9)
        axis.grid(alpha=0.3)
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6, fontsize=8
    )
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
        for kind, colour in KINDS.items():
            bars = axis.bar(labels, means[f"set_{kind}"], bottom=bottom, color=colour, label=kind)
            bottom = bottom + means[f"set_{kind}"].to_numpy()
        axis.bar_label(bars, [f"{size:.0f}" for size in means.set_size], fontsize=8)
        axis.set(ylabel="Share of the set", xlabel="Method and noise", ylim=(0, 1.08))
        axis.set_title(fill(captions[dataset], 70), fontsize=9)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    save_figure(figure, stem)
