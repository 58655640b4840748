"""Pool the runs of several experiments by the params in which they differ, and draw them."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from textwrap import fill

import pandas as pd
from pandas.api.types import is_numeric_dtype

from endebias.core.errors import EndebiasError
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import colour, method_name

MARKERS = "osD^vP*X"


def pool(runs: pd.DataFrame, keys: Sequence[str], metric: str) -> pd.DataFrame:
    """The mean and deviation over seeds and repeats. Runs name their `experiment`."""
    point = ["dataset", "method", *keys]
    run = [*point, "seed", "repeat"]
    distinct = runs.drop_duplicates([*run, metric])
    if len(clashes := distinct[distinct.duplicated(run, keep=False)]):
        raise EndebiasError(
            f"The experiments {', '.join(clashes.experiment.unique())} repeat the same params "
            "with different scores, so their code or data differ. Name the ones to gather."
        )
    return distinct.groupby(point, as_index=False).agg(
        **{metric: (metric, "mean")},
        deviation=(metric, "std"),
        seeds=("seed", "nunique"),
        runs=(metric, "count"),
    )


def plot_sweep(
    points: pd.DataFrame, keys: Sequence[str], metric: str, captions: Mapping[str, str], stem: Path
) -> None:
    """The first key runs along the axis. Each value of the others has a line of its own."""
    by, others = keys[0], [key for key in keys[1:] if points[key].nunique() > 1]
    fixed = "".join(f", {key}={points[key].iloc[0]}" for key in keys[1:] if key not in others)
    datasets, values = points.dataset.unique(), points[by].drop_duplicates().sort_values()
    numeric = is_numeric_dtype(values)
    places = dict(zip(values, values if numeric else range(len(values)), strict=True))
    rest = points[others].apply(lambda row: "".join(f", {k}={v}" for k, v in row.items()), axis=1)
    points = points.assign(rest=rest if others else "")
    markers = dict(zip(points.rest.unique(), cycle(MARKERS)))
    figure, axes = panels(1, len(datasets), f"{metric}, mean ± deviation{fixed}", (6.4, 4.4))
    labelled = {}
    for axis, dataset in zip(axes[0], datasets, strict=True):
        for (method, variant), line in points[points.dataset == dataset].groupby(
            ["method", "rest"]
        ):
            labelled[f"{method_name(method)}{variant}"] = axis.errorbar(
                line[by].map(places),
                line[metric],
                line.deviation,
                color=colour(method),
                marker=markers[variant],
                linestyle="-" if numeric else "",
                capsize=3,
            )
        if numeric and 0 < 30 * values.min() < values.max():
            axis.set_xscale("log")
        axis.set_xticks(list(places.values()), map(str, places))
        axis.set(xlabel=by, ylabel=metric)
        axis.set_title(fill(captions[dataset], 70), fontsize=9)
        axis.grid(alpha=0.3)
    figure.legend(labelled.values(), labelled, loc="outside lower center", ncols=3, fontsize=8)
    save_figure(figure, stem)
