"""The table and the figure that set every correction beside the paper's."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from endebias.study.input_noise.settings import InputNoise
from endebias.study.reporting.figures import panels
from endebias.study.reporting.tables import write_markdown

NAMES = {
    "true": "True",
    "naive": "Naive",
    "pooled": "Pooled (Algorithm 1)",
    "precise": "Precise only",
    "weighted": "Weighted pooling",
    "calibration_model": "Calibration, known model",
    "calibration_repeats": "Calibration, two readings",
    "calibration_pairs": "Calibration, pairs",
    "simex_model": "SIMEX, known model",
    "simex_repeats": "SIMEX, two readings",
    "simex_pairs": "SIMEX, pairs",
}
# The methods that the figure shows, with their colours and lines.
DRAWN = {
    "true": ("black", "-"),
    "naive": ("grey", ":"),
    "pooled": ("tab:red", "o-"),
    "precise": ("tab:orange", "s-"),
    "calibration_model": ("tab:blue", "--"),
}
CASE = ["model", "case"]


def write_comparison(results: pd.DataFrame, settings: InputNoise, path: Path) -> None:
    design, size = settings.design, settings.comparison.shown
    # Of a method's rows at 0 and at `size` precise rows, the later one counts.
    cells = results[results["precise_rows"].isin([0, size])]
    text = cells["value"].map("{:.2f}".format) + cells["standard_error"].map(" ± {:.2f}".format)
    wide = cells.assign(text=text).pivot_table("text", CASE, "method", aggfunc="last")
    shown = wide.reindex(columns=list(NAMES)).rename(columns=NAMES)
    shown.insert(0, "Case", [_case_name(*case) for case in shown.index])
    caption = (
        f"Accuracy (%) on precise test inputs, from {design.noisy_rows:,} noisy rows: mean ± "
        f"standard error over {design.repetitions} repetitions. Pooled, precise only and weighted "
        f"pooling also get {size:,} labelled precise rows; pairs are as many unlabelled rows "
        "measured both ways. Two readings give the error's variance, and its mean is supplied; "
        f"Berkson error has no second reading. SIMEX takes {settings.comparison.simex_draws} draws."
    )
    write_markdown(path, caption, shown)


def worst_gaps(results: pd.DataFrame) -> dict[str, float | None]:
    """In points, over all cases: how far each correction falls below what it should match."""
    accuracy = results.pivot_table("value", [*CASE, "precise_rows"], "method")
    enough = accuracy.query("precise_rows >= 100").reindex(columns=list(NAMES))
    shortfall = enough[["pooled", "precise"]].max(axis=1) - enough["weighted"]
    return {
        "calibration_below_true": (accuracy["true"] - accuracy["calibration_model"]).max(),
        "weighted_below_best": shortfall.max() if len(shortfall) else None,
    }


def accuracy_figure(results: pd.DataFrame) -> Figure:
    cases = results.groupby(CASE)
    title = "Accuracy on precise inputs against the number of precise rows"
    figure, axes = panels(-(-len(cases) // 3), 3, title, size=(4, 2.9))
    for axis, (case, lines) in zip(axes.flat, cases, strict=False):
        for method, (colour, line) in DRAWN.items():
            name, points = NAMES[method], lines[lines["method"] == method]
            sizes, accuracy = points["precise_rows"], points["value"]
            if sizes.any():
                axis.plot(sizes, accuracy, line, color=colour, label=name, markersize=4)
            elif len(points):
                axis.axhline(accuracy.item(), color=colour, linestyle=line, label=name, linewidth=1)
        axis.set_title(_case_name(*case), fontsize=10)
        axis.set_xscale("symlog", linthresh=10, linscale=0.6)
        axis.set_xticks(ticks := lines["precise_rows"].unique(), [f"{tick:,}" for tick in ticks])
        axis.set_xlim(left=-1)
    for axis in axes.flat[len(cases) :]:
        axis.set_visible(False)
    figure.supylabel("Accuracy (%)")
    for axis in axes[-1]:
        axis.set_xlabel("Precise rows")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def _case_name(model: str, number: int) -> str:
    return f"{model.capitalize()} {number}"
