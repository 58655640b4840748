"""The benchmark in one figure: every case and world, against plain balancing."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from endebias.study.benchmark.reports.results import DESIGNED_ON, NAMES, REAL, Results
from endebias.study.benchmark.standings import MAIN, by_case, overall
from endebias.study.benchmark.worlds import WORLDS
from endebias.study.reporting.figures import panels, save_figure

WIN, TIE, LOSS = "#0072b2", "0.55", "#c24e00"
TITLE = (
    "Points of worst-group accuracy above plain balancing with the same knowledge. "
    "A dot is a case, in colour if its paired 95% interval excludes 0.\n"
    "Diamonds are means, with 95% intervals. * The method was first designed on these, so they "
    "are not in the mean. Texts and images go through frozen networks."
)


def plot_gaps(results: Results, stem: Path) -> None:
    real, designed = (list(results.part(part).dataset.unique()) for part in (REAL, DESIGNED_ON))
    lines = [*real, "mean of the real cases", *designed, WORLDS, "mean of the worlds"]
    figure, axes = panels(1, len(MAIN), TITLE, (4.2, 1 + 0.25 * len(lines)))
    for axis, (given, match) in zip(axes[0], MAIN.items(), strict=True):
        if len(cases := by_case(results.runs, match)):
            _dots(axis, cases, lines)
        for part, runs in results.counted.items():
            if len(own := by_case(runs, match)):
                _mean(axis, overall(own), lines.index(f"mean of the {part}"))
        axis.axvline(0, color="k", linewidth=0.8)
        names = [name + " *" * (name in designed) for name in lines]
        axis.set_yticks(range(len(lines)), names if axis is axes[0, 0] else [], fontsize=9)
        axis.set_xscale("symlog", linthresh=10, linscale=1.2)
        ticks = [-50, -20, -10, -5, 0, 5, 10, 20, 50]
        axis.set_xticks(ticks, map(str, ticks), fontsize=9)
        axis.set(
            xlim=(-100, 100), ylim=(len(lines) - 0.4, -0.6), xlabel="Points; squeezed past ±10"
        )
        axis.set_title(f"{given}, against\n{NAMES[match.peer].lower()}", fontsize=10)
        axis.grid(alpha=0.2)
    save_figure(figure, stem)


def _dots(axis: Axes, cases: pd.DataFrame, lines: list[str]) -> None:
    spread = cases.groupby("dataset").case.transform(
        lambda own: np.linspace(-1, 1, len(own) + 2)[1:-1]
    )
    heights = cases.dataset.map(lines.index) + 0.4 * spread
    colours = np.select([cases.low > 0, cases.high < 0], [WIN, LOSS], TIE)
    sizes = np.where(cases.dataset == WORLDS, 4, 18)
    axis.scatter(100 * cases.gap, heights, sizes, list(colours), linewidths=0, zorder=3)


def _mean(axis: Axes, found: dict[str, float], height: int) -> None:
    axis.axhspan(height - 0.5, height + 0.5, color="0.93", zorder=0)
    axis.hlines(height, 100 * found["low"], 100 * found["high"], "k")
    axis.plot(100 * found["mean_gap"], height, "kD", markersize=5)
