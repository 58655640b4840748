"""Our method against one named peer at a time, on the same rows and labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from endebias.study.benchmark.worlds import HARD_WORLDS, WORLDS

CASE = ["dataset", "case"]
DRAW = [*CASE, "repeat"]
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
    "Checks": Match("robust_checked", "corrected"),
}
MATCHES = [
    *MAIN.values(),
    Match("robust", "cleanlab"),
    Match("robust", "release"),
    Match("robust_attribute", "logit_adjustment"),
    Match("robust_attribute", "threshold_optimizer"),
    Match("robust_checked", "robust_random"),
    Match("robust_checked", "cleanlab_checked"),
    Match("robust_checked", "checked_alone"),
    Match("robust_checked", "ceiling"),
    Match("robust_annotators", "majority_vote"),
    Match("robust_annotators", "crowdlab"),
]


def is_world(runs: pd.DataFrame) -> pd.Series:
    return runs.dataset.isin([WORLDS, HARD_WORLDS])


def paired(runs: pd.DataFrame, match: Match, score: str = "worst_group") -> pd.DataFrame:
    """Both sides' scores on each draw, where the peer had as many checks as we did, or none."""
    lines = runs.reindex(columns=[*DRAW, "method", "checks", score]).dropna()
    ours, peer = (
        lines[lines.method == name].rename(columns={score: side})
        for side, name in vars(match).items()
    )
    pairs = ours.merge(peer, on=DRAW, suffixes=("", "_peer"))
    return pairs[(pairs.checks_peer == 0) | (pairs.checks_peer == pairs.checks)]


def by_case(runs: pd.DataFrame, match: Match, score: str = "worst_group") -> pd.DataFrame:
    """Each case's mean gap, with Student's paired 95% interval. Errors are compared as shares."""
    pairs = paired(runs, match, score)
    gaps = 1 - pairs.ours / pairs.peer if score.endswith("rmse") else pairs.ours - pairs.peer
    cases = pairs.assign(gap=gaps).groupby([*CASE, "checks"], sort=False)
    found = cases[["ours", "peer", "gap"]].mean()
    half = stats.t.ppf(0.975, cases.size() - 1) * cases.gap.sem()
    return found.assign(low=found.gap - half, high=found.gap + half).reset_index()


def overall(cases: pd.DataFrame) -> dict[str, float]:
    """The mean gap over cases. Its 95% interval resamples whole data sets, or worlds."""
    units = cases.gap.groupby([cases.dataset, cases.case.where(is_world(cases), "")])
    sums, counts = units.sum().to_numpy(), units.size().to_numpy()
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    harmed = np.where(is_world(cases), cases.gap < -WORLD_HARM, cases.high < -HARM)
    return {
        "cases": len(cases),
        "gap": cases.gap.mean(),
        "low": low if len(sums) > 1 else np.nan,
        "high": high if len(sums) > 1 else np.nan,
        "worst_gap": cases.gap.min(),
        "harmed": harmed.sum(),
    }


def headline(runs: pd.DataFrame, score: str = "worst_group") -> pd.DataFrame:
    """A line for each match that was played, and each budget of checks."""
    return pd.DataFrame(
        vars(match) | {"checks": checks} | overall(cases)
        for match in MATCHES
        for checks, cases in by_case(runs, match, score).groupby("checks")
    )
