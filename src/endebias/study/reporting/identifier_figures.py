"""What END's identifier saw: its entropies, its features (Figure 4) and its images (7 and 8)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from endebias.end.scf import Gamma
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import method_name


@dataclass(frozen=True)
class Identified:
    """One repeat of an identifier, over the training rows."""

    entropy: np.ndarray
    tau: float
    components: np.ndarray

    @property
    def chosen(self) -> np.ndarray:
        return self.entropy > Gamma.fit(self.entropy).cutoff(self.tau)


def draw_entropy(
    axis: Axes, entropy: np.ndarray, tau: float, kinds: Mapping[str, np.ndarray]
) -> None:
    """A histogram of all rows, the outline of each kind of row, the Gamma and its cut-off."""
    gamma = Gamma.fit(entropy)
    counts, edges, _ = axis.hist(entropy, 40, color="0.8", label="all rows", log=True)
    for name, rows in kinds.items():
        axis.hist(entropy[rows], list(edges), histtype="step", linewidth=1.5, label=name)
    expected = len(entropy) * np.diff(stats.gamma.cdf(edges, gamma.shape, scale=gamma.scale))
    axis.plot((edges[1:] + edges[:-1]) / 2, expected, "k", label="fitted Gamma")
    axis.axvline(gamma.cutoff(tau), color="k", linestyle="--", label=f"cut-off, τ = {tau:g}")
    axis.set(xlabel="Predictive entropy (nats)", ylabel="Rows", ylim=(0.5, 8 * np.max(counts)))
    axis.legend(fontsize=7, ncols=2)


def plot_entropy(
    found: Identified, kinds: Mapping[str, np.ndarray], title: str, stem: Path
) -> None:
    figure, axes = panels(1, 1, title, (6.4, 3.8))
    draw_entropy(axes[0, 0], found.entropy, found.tau, kinds)
    save_figure(figure, stem)


def plot_features(
    variants: Mapping[str, Identified],
    flipped: np.ndarray,
    groups: Mapping[str, np.ndarray],
    title: str,
    stem: Path,
) -> None:
    figure, axes = panels(len(variants), 3, f"PCA of the identifier's features. {title}")
    for row, (variant, found) in zip(axes, variants.items(), strict=True):
        colourings = [
            {"right label": ~flipped, "flipped": flipped},
            {"other rows": ~found.chosen, "SCF set": found.chosen},
            dict(sorted(groups.items(), key=lambda item: -item[1].sum())),
        ]
        for axis, colouring in zip(row, colourings, strict=True):
            for name, rows in colouring.items():
                axis.scatter(*found.components[rows].T, s=4, alpha=0.6, label=name, rasterized=True)
            axis.set(xticks=[], yticks=[])
            axis.legend(fontsize=7, markerscale=3)
        row[0].set_ylabel(method_name(variant))
    save_figure(figure, stem)


def plot_gallery(
    rows: Sequence[int],
    picture: Callable[[int], np.ndarray],
    names: Sequence[str],
    title: str,
    stem: Path,
) -> None:
    figure, axes = panels(2, 6, title, (1.6, 1.8))
    for axis in axes.flat:
        axis.axis("off")
    for axis, row, name in zip(axes.flat, rows, names, strict=False):
        axis.imshow(picture(row))
        axis.set_title(name, fontsize=7)
    save_figure(figure, stem)
