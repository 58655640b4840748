"""END's Figures 2, 3 and 6, and the plot of its theorems."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from endebias.end.scf import Gamma
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.identifier_figures import draw_entropy
from endebias.study.reporting.names import method_name

Arrays = Mapping[str, np.ndarray]  # what the stage `two_d` stored for one setting
IDENTIFIERS = {"with": "With the regulariser", "without": "Without the regulariser"}


def _draw_plane(axis: Axes, arrays: Arrays, regions: np.ndarray, title: str) -> None:
    x, y = np.moveaxis(arrays["grid"], -1, 0)
    axis.contourf(x, y, regions, np.linspace(-0.001, 1.001, 12), cmap="coolwarm", alpha=0.55)
    x, y = arrays["inputs"].T
    axis.scatter(x, y, c=np.array(["navy", "darkred"])[arrays["observed"]], s=3)
    rare = arrays["minority"]
    axis.scatter(x[rare], y[rare], facecolors="none", edgecolors="k", s=110, label="minority")
    axis.axvline(0, color="purple", linestyle=":", label="ideal boundary")
    axis.set(xlabel="Invariant feature", ylabel="Spurious feature", xlim=(-1, 1), ylim=(-10, 10))
    axis.set_xticks(np.linspace(-1, 1, 5))
    axis.set_title(title, fontsize=10)


def plot_identifiers(arrays: Arrays, tau: float, title: str, stem: Path) -> None:
    """Figures 2 and 6: regions, entropies and the SCF set, with and without the regulariser."""
    figure, axes = panels(2, 2, title, (5.0, 3.6))
    for (plane, histogram), (key, name) in zip(axes, IDENTIFIERS.items(), strict=True):
        entropy, minority = arrays[f"entropy_{key}"], arrays["minority"]
        chosen = entropy > Gamma.fit(entropy).cutoff(tau)
        found = f"{chosen[minority].sum()} of {minority.sum()} minority points among {chosen.sum()}"
        _draw_plane(plane, arrays, arrays[f"regions_{key}"], f"{name}: {found}")
        style = {"marker": "x", "color": "gold", "s": 35, "label": "SCF set"}
        plane.scatter(*arrays["inputs"][chosen].T, **style)
        draw_entropy(histogram, entropy, tau, {"minority": minority})
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    save_figure(figure, stem)


def plot_final_models(arrays: Arrays, methods: Sequence[str], title: str, stem: Path) -> None:
    """Figure 3."""
    figure, axes = panels(1, len(methods), title, (4.4, 3.6))
    for axis, method in zip(axes[0], methods, strict=True):
        _draw_plane(axis, arrays, arrays[f"regions_{method}"], method_name(method))
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    save_figure(figure, stem)


def plot_theorems(results: pd.DataFrame, share: float, title: str, stem: Path) -> None:
    figure, axes = panels(1, 2, title)
    flips, ranks = axes[0]
    for by, runs in results.groupby("by", sort=False):
        for axis, column in ((flips, "flipped"), (ranks, "cue_rank")):
            line = runs.groupby("noise")[column].agg(["mean", "std"])
            axis.errorbar(line.index, line["mean"], line["std"], marker="o", label=f"highest {by}")
    rates = np.linspace(0, results.noise.max(), 200)
    flips.plot(rates, rates, "k:", label="the noise rate")
    flips.plot(rates, np.minimum(1, rates / share), "k--", label="Theorem 2's limit")
    flips.set(xlabel="Noise rate", ylabel="Share of flipped rows")
    ranks.axhline(0.5, color="k", linestyle=":", label="random rows")
    ranks.set(xlabel="Noise rate", ylabel="Mean spurious-cue rank (0 is cue-free)", ylim=(0, 1))
    for axis in axes[0]:
        axis.legend(fontsize=8)
    save_figure(figure, stem)
