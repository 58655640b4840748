"""The benchmark's tables and figures."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.study.real.standings import CASE, MATCHES
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import with_spread
from endebias.study.reporting.tables import write_table

SCORES = {"worst_group": "Worst group", "balanced": "Balanced accuracy", "auc": "AUC"}
AUDIT = {
    "average_precision": "Average precision",
    "f1": "F1",
    "smallest_accused": "Smallest group accused",
}
points = "{:+.1f}".format


def _means(
    runs: pd.DataFrame, keys: list[str], scores: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    cells = runs.fillna({"privileges": ""}).groupby(keys, sort=False)[list(scores)]
    means, spreads = cells.mean(), cells.std()
    shown = {name: list(map(with_spread, means[key], spreads[key])) for key, name in scores.items()}
    table = pd.DataFrame(shown, means.index).rename_axis([key.capitalize() for key in keys])
    return table.reset_index(), means.join(spreads.add_suffix("_std")).reset_index()


def write_tables(
    runs: pd.DataFrame, results: pd.DataFrame, totals: pd.DataFrame, sources: str, folder: Path
) -> None:
    over = f"over {runs.repeat.nunique()} repeats"
    caption = f"Test scores, mean ± deviation {over}. {sources}"
    write_table(
        folder / "leaderboard", caption, *_means(runs, [*CASE, "method", "privileges"], SCORES)
    )

    text = "{0.gap:+.3f} [{0.low:+.3f}, {0.high:+.3f}]".format
    shown = results.drop(columns=["low", "high"]).assign(gap=list(map(text, results.itertuples())))
    caption = f"Worst-group accuracy and the best peer's; paired 95% t intervals {over}. {sources}"
    write_table(folder / "cases", caption, shown.round(3).rename(columns=_heading), results)

    shown = totals.assign(
        **{key: (100 * totals[key]).map(points) for key in ("mean_gap", "worst_gap")}
    )
    caption = (
        "Points of worst-group accuracy above the best peer of each case, and the cases won, tied "
        f"and lost by a paired 95% interval {over}. Texts and images use frozen networks. Data "
        "that the method was first designed on is left out."
    )
    write_table(folder / "standings", caption, shown.rename(columns=_heading), totals)

    if len(audited := runs.dropna(subset="average_precision")):
        caption = (
            f"Finding wrong training labels, mean ± deviation {over}. F1 counts mislabelled and "
            "check. The last column is the share of the smallest group's correct rows that are "
            f"accused, at the recall of the better cleanlab. {sources}"
        )
        write_table(folder / "audit", caption, *_means(audited, [*CASE, "method"], AUDIT))


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def plot_gaps(results: pd.DataFrame, stem: Path) -> None:
    names = [list(MATCHES)[i] for i in (0, 4, 6)]
    cases = list(dict.fromkeys(results.dataset + ", " + results.case))
    title = (
        "Points of worst-group accuracy above the best peer, with paired 95% intervals. "
        "Texts and images use frozen networks."
    )
    figure, axes = panels(1, len(names), title, (4.0, 1 + 0.19 * len(cases)))
    colours = {"win": "#0072b2", "tie": "0.5", "loss": "#c24e00"}
    for axis, name in zip(axes[0], names, strict=True):
        block = results[results.match == name]
        height, colour = (
            (block.dataset + ", " + block.case).map(cases.index),
            block.outcome.map(colours),
        )
        axis.hlines(height, 100 * block.low, 100 * block.high, colors=colour.tolist(), linewidth=1)
        axis.scatter(100 * block.gap, height, c=colour.tolist(), s=14, zorder=3)
        axis.axvline(0, color="k", linewidth=0.8)
        axis.set_yticks(range(len(cases)), cases if name == names[0] else [], fontsize=8)
        axis.set(xlim=(-30, 70), ylim=(len(cases) - 0.5, -0.5))
        axis.set_title(name, fontsize=9)
        axis.grid(alpha=0.2)
    save_figure(figure, stem)


def plot_reliability(bins: pd.DataFrame, stem: Path) -> None:
    figure, axes = panels(
        1,
        2,
        "p_mislabelled against the share of wrong labels. Texts and images use frozen networks.",
    )
    for axis, real in zip(axes[0], (False, True), strict=True):
        axis.plot([0, 1], [0, 1], "k:", linewidth=1)
        for name, block in bins[(bins.case == "real") == real].groupby("dataset", sort=False):
            sums = block.groupby("bin")[["rows", "expected", "wrong"]].sum().query("rows >= 30")
            axis.plot(
                sums.expected / sums.rows, sums.wrong / sums.rows, "o-", markersize=3, label=name
            )
        axis.set(xlabel="p_mislabelled", ylabel="Share that is wrong", xticks=np.linspace(0, 1, 6))
        axis.set_title("Real wrong labels" if real else "Planted flips", fontsize=10)
        axis.legend(fontsize=7)
    save_figure(figure, stem)
