"""The study's tables: each target beside what was measured, and the figures behind it."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.study.benchmark.quantities.tables import UNSEEN
from endebias.study.reporting.tables import write_table

DRAW = ["table", "errors", "repeat"]
ROBUST_PEERS, PLAIN_PEERS = ["huber", "lightgbm_l1", "lightgbm_huber"], ["ridge", "lightgbm"]
MARK = "A table marked * played no part in the method's development."


def write_tables(runs: pd.DataFrame, growth: pd.DataFrame, folder: Path) -> None:
    runs = runs.assign(table=runs.table + np.where(runs.table.isin(UNSEEN), " *", ""))
    wide = runs.pivot_table(
        index=DRAW, columns="contestant", values=[*runs.columns[7:]], sort=False
    )
    clean = wide.index.get_level_values("errors") == "none"
    errors, spotless = _with_errors(wide[~clean]), _clean(wide[clean])
    by_kind, by_table = (errors.groupby(keys, sort=False) for keys in (DRAW[:2], DRAW[0]))
    spreads = by_kind[["MSE", "Worst group"]].max().add_suffix(", highest")
    tables = {
        "errors": (
            "With planted errors: means and highest values over two or three draws, at 5%, 10% or "
            "20%. Test errors are ratios to the best robust peer of each draw, as the test rows "
            f"pick it; AP is average precision in finding the wrong values. {MARK}",
            by_kind.mean().join(spreads).reset_index(),
        ),
        "clean": (
            "Without planted errors, over three draws: test MSE as a ratio to the better of ridge "
            f"and LightGBM, and the mean prediction as a ratio to ridge's. {MARK}",
            spotless.reset_index(),
        ),
        "growth": ("CPU seconds of a fit on more rows, with tenfold errors.", growth),
        "targets": (
            "The targets. The means are over draws, and the tables' are over their own.",
            _targets(errors, by_table.mean(), spotless, wide[~clean].seconds, growth),
        ),
    }
    for name, (caption, table) in tables.items():
        shown = table.map(lambda cell: f"{cell:.3f}" if isinstance(cell, float) else cell)
        write_table(folder / name, caption, shown, table)


def _with_errors(wide: pd.DataFrame) -> pd.DataFrame:
    best, precision = wide.mse[ROBUST_PEERS].min(axis=1), wide.average_precision
    columns = {
        "MSE": wide.mse.robust / best,
        "Worst group": wide.worst_group.robust / wide.worst_group[ROBUST_PEERS].min(axis=1),
        "Ridge's MSE": wide.mse.ridge / best,
        "cleanlab's MSE": wide.mse.cleanlab / best,
        "AP": precision.robust,
        "cleanlab's AP": precision.cleanlab,
        "Huber's AP": precision.huber,
    }
    return pd.DataFrame(columns)


def _clean(wide: pd.DataFrame) -> pd.DataFrame:
    means = wide.groupby("table", sort=False).mean()
    ratios = (wide.mse.robust / wide.mse[PLAIN_PEERS].min(axis=1)).groupby("table", sort=False)
    columns = {
        "MSE": ratios.mean(),
        "MSE, highest": ratios.max(),
        "Mean prediction": means["mean"].robust / means["mean"].ridge,
        "Share accused": means.accused.robust,
    }
    return pd.DataFrame(columns)


def _targets(
    draws: pd.DataFrame,
    tables: pd.DataFrame,
    clean: pd.DataFrame,
    seconds: pd.DataFrame,
    growth: pd.DataFrame,
) -> pd.DataFrame:
    def tally(met: pd.Series, what: str = "tables") -> str:
        missed = (
            f" (not {', '.join(met.index[~met])})" if what == "tables" and not met.all() else ""
        )
        return f"{met.sum()} of {len(met)} {what}{missed}"

    lines = {
        f"With errors: {name} at most 1.10": (
            f"mean {draws[score].mean():.3f}, highest {draws[score].max():.2f}",
            f"{tally(tables[score] <= 1.1)}; {tally(draws[score] <= 1.1, 'draws')}",
        )
        for name, score in (("MSE", "MSE"), ("the worst group's MSE", "Worst group"))
    }
    lines["Clean: MSE at most 1.03"] = (
        f"mean {clean.MSE.mean():.3f}, highest {clean['MSE, highest'].max():.2f}",
        tally(clean.MSE <= 1.03),
    )
    for rival in ("cleanlab's AP", "Huber's AP"):
        measured = f"{draws.AP.mean():.3f} against {draws[rival].mean():.3f}"
        lines[f"AP at least {rival}"] = measured, tally(tables[rival] <= tables.AP)
    totals = seconds.groupby("table", sort=False).sum()
    lines["Time at most twice cleanlab's"] = (
        f"{seconds.robust.mean():.2f} s against {seconds.cleanlab.mean():.2f} s",
        tally(totals.robust <= 2 * totals.cleanlab),
    )
    power = np.diff(np.log(growth.seconds))[-1] / np.diff(np.log(growth.rows))[-1]
    lines["Time linear in rows"] = (
        f"as rows to the power {power:.2f}",
        "yes" if power < 1.1 else "no",
    )
    return pd.DataFrame(lines, ["Measured", "Met in"]).T.reset_index(names="Target")
