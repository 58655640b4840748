"""The audit beside cleanlab: flips caught against correct minority rows accused.

python -m benchmarks.audit --resnet FOLDER --adult FOLDER
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.robust_cases import FIRST_DRAW, Case, prepared, spread, tuned_logistic
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.robust.audit import audit
from endebias.study.evaluation.classification import is_minority
from endebias.study.reporting.figures import panels, save_figure
from endebias.study.reporting.tables import write_table

RATE = 0.2
CAUGHT = np.arange(1, 101) / 100
FLIPS, MINORITY, MAJORITY = "Flips caught", "Minority accused", "Majority accused"
SHARES = [FLIPS, MINORITY, MAJORITY, "Minority called rare", "Majority called rare"]
AT_90 = "Minority accused at 90% caught"
COLOURS = {"endebias": "C0", "endebias, given the attribute": "C2", "cleanlab": "C1"}

Opinion = tuple[np.ndarray, np.ndarray]  # each row's verdict, and a score that ranks suspects


def ours(X: np.ndarray, labels: np.ndarray, attribute: np.ndarray | None, draw: int) -> Opinion:
    rows = audit(X, labels, sensitive_features=attribute, random_state=draw).rows
    return rows.verdict.to_numpy(), rows.p_mislabelled.to_numpy()


def cleanlab(X: np.ndarray, labels: np.ndarray, draw: int) -> Opinion:
    """Default settings, on out-of-fold probabilities of a tuned logistic regression."""
    model = tuned_logistic(X, labels, balanced=False)
    folds = StratifiedKFold(5, shuffle=True, random_state=draw)
    components = model[0].transform(X)
    held_out = cross_val_predict(model[1], components, labels, cv=folds, method="predict_proba")
    flagged = find_label_issues(labels, held_out, n_jobs=1)
    return np.where(flagged, "mislabelled", "typical"), -get_label_quality_scores(labels, held_out)


def measure(cases: dict[str, Case], draws: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shares at each tool's own verdicts, and along its ranking."""
    points, curves = [], []
    for (name, case), draw in product(cases.items(), range(FIRST_DRAW, FIRST_DRAW + draws)):
        labels = case.noisy_labels(RATE, draw)
        flipped, rare = labels != case.truth.target, is_minority(case.truth)
        minority, majority = rare & ~flipped, ~rare & ~flipped
        opinions = (
            ours(case.X, labels, None, draw),
            ours(case.X, labels, case.truth.attribute, draw),
            cleanlab(case.X, labels, draw),
        )
        for tool, (verdict, score) in zip(COLOURS, opinions, strict=True):
            about = {"Data": name, "Tool": tool, "draw": draw}
            accused = score >= np.quantile(score[flipped], 1 - CAUGHT, method="lower")[:, None]
            curve = {MINORITY: accused[:, minority].mean(1), MAJORITY: accused[:, majority].mean(1)}
            curves.append(pd.DataFrame(about | {FLIPS: CAUGHT} | curve))
            shares = [(verdict[k] == "mislabelled").mean() for k in (flipped, minority, majority)]
            if tool != "cleanlab":
                shares += [(verdict[k] == "rare").mean() for k in (minority, majority)]
            at_90 = {AT_90: np.interp(0.9, CAUGHT, curve[MINORITY])}
            points.append(about | dict(zip(SHARES, shares, strict=False)) | at_90)
    return pd.DataFrame(points), pd.concat(curves)


def plot(points: pd.DataFrame, curves: pd.DataFrame, title: str, stem: Path) -> None:
    names = points.Data.unique()
    figure, axes = panels(len(names), 2, title)
    for (row, name), (column, accused) in product(enumerate(names), enumerate(SHARES[1:3])):
        axis = axes[row, column]
        for tool, colour in COLOURS.items():
            along = curves[(curves.Data == name) & (curves.Tool == tool)].groupby(FLIPS)[accused]
            axis.plot(along.mean(), CAUGHT, color=colour, label=tool)
            axis.fill_betweenx(CAUGHT, along.min(), along.max(), color=colour, alpha=0.15, lw=0)
            own = points[(points.Data == name) & (points.Tool == tool)]
            axis.plot(own[accused].mean(), own[FLIPS].mean(), "o", color=colour, mec="black")
        axis.set(xlabel=f"{accused} (correct rows)", ylabel=FLIPS, xlim=(0, 1), ylim=(0, 1.01))
        axis.set_title(name, fontsize=10)
        axis.grid(alpha=0.3)
    axes[0, 1].legend(loc="lower right")
    save_figure(figure, stem)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resnet", type=Path, required=True, help="prepared Waterbirds")
    parser.add_argument("--adult", type=Path, required=True, help="prepared Adult")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--out", type=Path, default=Path(), help="holds metrics/ and plots/")
    arguments = parser.parse_args()
    folders = {"Waterbirds, frozen ResNet-50": arguments.resnet, "Adult": arguments.adult}
    try:
        cases = {name: prepared(folder) for name, folder in folders.items()}
    except EndebiasError as error:
        parser.error(str(error))
    with threadpool_limits(1):
        points, curves = measure(cases, arguments.draws)

    setting = f"{RATE:.0%} of training labels flipped, {arguments.draws} noise draws"
    shown = points.groupby(["Data", "Tool"], sort=False)[[*SHARES, AT_90]].agg(
        lambda shares: spread(100 * shares, 1) if shares.notna().all() else ""
    )
    caption = (
        f"Percentages, mean ± deviation; {setting}. Minority and majority are correctly labelled "
        "rows outside and inside the largest group of their class (on Adult: women and men)."
    )
    metrics, plots = arguments.out / "metrics/audit", arguments.out / "plots/audit"
    write_table(metrics / "comparison", caption, shown.reset_index(), points)
    means = curves.groupby(["Data", "Tool", FLIPS], sort=False)[[MINORITY, MAJORITY]].mean()
    write_csv(means.reset_index(), plots / "trade_off.csv")
    title = f"{setting}. Lines: mean along each ranking. Bands: range. Dots: the tools' verdicts."
    plot(points, curves, title, plots / "trade_off")


if __name__ == "__main__":
    main()
