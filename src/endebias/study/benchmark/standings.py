"""Our method against one named peer at a time, on the same rows and labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from endebias.metrics.intervals import paired_interval
from endebias.study.benchmark.worlds import WORLDS

CASE = ["dataset", "case"]
HARM = 0.03  # A case is harmed if its whole interval lies so far under the peer.
WORLD_HARM = 0.10  # and a world, which is drawn once, if it ends so far under
RESAMPLES = 10_000


@dataclass(frozen=True)
class Match:
    ours: str
    peer: str


# Plain balancing with the same knowledge.
MAIN = {
    "Labels alone": Match("robust", "class_balanced"),
    "The attribute": Match("robust_attribute", "group_balanced"),
    "200 checked rows": Match("robust_checked", "corrected"),
}
MATCHES = [
    *MAIN.values(),
    Match("robust", "cleanlab"),
    Match("robust", "released"),
    Match("robust_linear", "logistic"),
    Match("robust_attribute", "logit_adjustment"),
    Match("robust_attribute", "threshold_optimizer"),
    Match("robust_attribute", "ceiling"),
    Match("robust_checked", "group_balanced"),
    Match("robust_checked", "checked_alone"),
    Match("robust_checked", "ceiling"),
    Match("robust_annotators", "majority_vote"),
    Match("robust_annotators", "crowdlab"),
]


def paired(runs: pd.DataFrame, match: Match, score: str = "worst_group") -> pd.DataFrame:
    """The two sides' scores, as `ours` and `peer`, on each draw where both have one."""
    sides = {match.ours: "ours", match.peer: "peer"}
    both = runs[runs.method.isin(sides)].reindex(columns=[*CASE, "repeat", "method", score])
    wide = both.set_index([*CASE, "repeat", "method"])[score].unstack()
    return wide.rename(columns=sides).reindex(columns=["ours", "peer"]).dropna()


def by_case(runs: pd.DataFrame, match: Match, score: str = "worst_group") -> pd.DataFrame:
    """Each case's mean gap, with Student's paired 95% interval over its repeats."""
    pairs = paired(runs, match, score)
    gaps = (pairs.ours - pairs.peer).to_numpy()
    cases = pairs.assign(gap=gaps).groupby(CASE)
    found = cases.mean()
    found.insert(0, "repeats", cases.size())
    intervals = [paired_interval(gaps[cases.indices[case]]) for case in found.index]
    found[["low", "high"]] = np.reshape(intervals, (-1, 2))
    return found.reset_index().rename_axis(columns=None)


def overall(cases: pd.DataFrame) -> dict[str, float]:
    """The mean gap over cases. Its 95% interval resamples whole data sets, or worlds."""
    in_worlds = cases.dataset == WORLDS
    units = cases.gap.groupby(cases.dataset.mask(in_worlds, cases.case))
    sums, counts = units.sum().to_numpy(), units.size().to_numpy()
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    harmed = np.where(in_worlds, cases.gap < -WORLD_HARM, cases.high < -HARM)
    return {
        "cases": len(cases),
        "mean_gap": cases.gap.mean(),
        "low": low if len(sums) > 1 else np.nan,
        "high": high if len(sums) > 1 else np.nan,
        "worst_gap": cases.gap.min(),
        "harmed": harmed.sum(),
    }


def headline(runs: pd.DataFrame, score: str = "worst_group") -> pd.DataFrame:
    """A line for each match that was played."""
    played = ((match, by_case(runs, match, score)) for match in MATCHES)
    return pd.DataFrame([vars(match) | overall(cases) for match, cases in played if len(cases)])
