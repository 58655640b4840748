"""The bounds of Theorems 1 and 2 beside the excess risks that they bound."""

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from endebias.study.reporting.figures import panels

RISKS = {"surrogate": "φ-risk above the class's best", "error": "Error rate above Bayes's"}


def bounds_figure(risks: pd.DataFrame, loss: str, delta: float) -> Figure:
    title = (
        f"Bound (dashed) and measured excess risk (solid), {loss} loss. D > 0: Theorem 2 and the "
        f"naive classifier's mean. D = 0: Theorem 1 and the true one's {1 - delta:.0%} quantile."
    )
    figure, axes = panels(2, 2, title, size=(5.2, 3.4))
    for (by_level, by_rows), (risk, label) in zip(axes, RISKS.items(), strict=True):
        rows = risks[risks["risk"] == risk]
        _curves(by_level, rows[rows["level"] > 0], "level", "rows", "n = {:,}")
        _curves(by_rows, rows, "rows", "level", "D = {:g}")
        by_level.set(xlabel="Noise level D", ylabel=label)
        by_rows.set(xlabel="Training rows n")
    for axis in axes[1]:
        axis.legend(fontsize=8, ncols=2, loc="upper left", bbox_to_anchor=(0, 0.93))
    return figure


def _curves(axis: Axes, rows: pd.DataFrame, along: str, each: str, label: str) -> None:
    curves = rows.sort_values(along).groupby(each)
    for index, (value, curve) in enumerate(curves):
        colour = colormaps["viridis"](index / len(curves))
        axis.loglog(curve[along], curve["bound"], "--", color=colour)
        axis.loglog(curve[along], curve["measured"], ".-", color=colour, label=label.format(value))
