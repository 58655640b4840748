"""The mechanism study as a table and a figure."""

from pathlib import Path

import pandas as pd
from matplotlib import colormaps

from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.names import percent
from endebias.study.reporting.tables import write_markdown

TAU = 0.05
SCORES = {
    "set_minority": "Rare, rightly labelled",
    "set_flipped": "Flipped",
    "rare_auc": "AUC",
    "validation_rare_auc": "Validation AUC",
    "flips_learnt": "Flips learnt",
}


def write_mechanism(traces: pd.DataFrame, path: Path) -> None:
    # Each case at its end, and a longer one also where the others end.
    ends = traces.groupby("case").snapshots.transform("max")
    last = traces[
        (traces.tau == TAU) & ((traces.snapshots == ends) | (traces.snapshots == ends.min()))
    ]
    shown = pd.DataFrame(
        {
            "Case": last.case,
            "Noise": last.noise.map(percent),
            "Trains": last.trains,
            "Loss": last.loss,
            "lr": last.lr,
            "T": last.temperature,
            "λ": last.regulariser,
            "Snapshots": last.snapshots,
            "Rows": last.set_size,
            **{name: last[key].map("{:.2f}".format, "ignore") for key, name in SCORES.items()},
        }
    )
    caption = (
        f"What END's SCF set holds at τ = {TAU}, in one run of the identifier for each case. "
        f"{last.rare_rows.iloc[0]:.0%} of all training rows are rare. AUC is how well entropy "
        "tells rare rows from common ones. Flips learnt is the share of flipped rows that the last "
        f"snapshot gives their wrong label. {last.caption.iloc[0]}, unless more or less trains."
    )
    write_markdown(path, caption, shown)


def plot_mechanism(traces: pd.DataFrame, stem: Path) -> None:
    figure, [axes] = panels(1, 3, f"The SCF set at τ = {TAU}. {traces.caption.iloc[0]}.")
    cases = traces[(traces.tau == TAU) & (traces.set_size > 0)].groupby("case", sort=False)
    for axis, key in zip(axes, SCORES, strict=False):
        for number, (case, rows) in enumerate(cases):
            colour = colormaps["tab10"](number % 10)
            axis.plot(rows.snapshots, rows[key], "o-", label=case, color=colour, markersize=3)
        axis.set(xlabel="Snapshots so far", ylabel=SCORES[key])
        axis.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", fontsize=8)
    save_figure(figure, stem)
