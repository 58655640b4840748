"""The benchmark in one figure: what checking a few rows buys, on real wrong labels."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from endebias.study.benchmark.reports.results import REAL, Results, unchecked
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import colour

COLUMNS = 4
TITLE = (
    "Balanced accuracy on true test labels, after training on real wrong labels of which a few "
    "were checked\nBands span the repeats. Texts and images go through frozen networks."
)
OURS, PLAIN = ("robust_attribute", "robust"), ("group_balanced", "class_balanced")
# Each line's label and colour, and the contestants that it starts from at no checks.
LINES = {
    "robust_checked": ("endebias, with its own picks", colour("robust"), OURS),
    "cleanlab_checked": ("Plain model, cleanlab's picks", colour("cleanlab"), PLAIN),
    "corrected": ("Plain model, random picks", colour("erm"), PLAIN),
    "checked_alone": ("The random picks alone", colour("dfr"), None),
}


def plot_checks(results: Results, stem: Path) -> None:
    sets = results.part(REAL).groupby("dataset", sort=False)
    figure, axes = panels(len(sets) // COLUMNS + 1, COLUMNS, TITLE, (2.8, 2.6))
    for axis, (name, runs) in zip(axes.flat, sets, strict=False):
        _panel(axis, runs)
        axis.set_title(f"{name}: {runs.wrong.mean():.0%} wrong", fontsize=10)
    for axis in axes.flat[len(sets) :]:
        axis.set_axis_off()
    if len(sets):
        axes.flat[-1].legend(*axes.flat[0].get_legend_handles_labels(), loc="center", frameon=False)
        save_figure(figure, stem)


def _panel(axis: Axes, runs: pd.DataFrame) -> None:
    for method, (label, shade, start) in LINES.items():
        own = pd.concat([runs[runs.method == method], unchecked(runs, *start) if start else None])
        scores, ours = own.groupby("checks").balanced, start == OURS
        style: dict[str, Any] = {"color": shade, "zorder": 2 + ours}
        axis.plot(scores.mean(), "o-", label=label, lw=1.3 + 1.2 * ours, markersize=3, **style)
        axis.fill_between(scores.min().index, scores.min(), scores.max(), alpha=0.15, lw=0, **style)
    true = runs.balanced[runs.method == "ceiling"].mean()
    axis.axhline(true, color="k", linestyle=":", label="Plain model, all labels true")
    # The checks alone start far down, and would flatten the rest.
    lowest = runs.balanced[runs.method.isin([*OURS, *PLAIN])].min()
    axis.set_ylim(bottom=max(axis.get_ylim()[0], lowest - 0.1))
    axis.set_xticks(sorted(set(runs.checks)))
    axis.set_xlabel("Rows checked", fontsize=9)
    axis.yaxis.set_major_formatter("{x:.0%}")
    axis.tick_params(labelsize=8)
    axis.spines[["top", "right"]].set_visible(False)
