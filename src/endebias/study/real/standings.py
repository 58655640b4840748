"""Our method against the best peer that had the same privileges, case by case."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from endebias.core.intervals import paired_interval

CASE = ["dataset", "case"]


@dataclass(frozen=True)
class Match:
    ours: str
    peers: str  # a pattern of names


MATCHES = {
    "No attribute, against class-balanced baselines": Match("robust", "class_balanced"),
    "No attribute, against every peer": Match("robust", "class_balanced|cleanlab"),
    "No attribute, against cleanlab": Match("robust", "cleanlab"),
    "Linear, against logistic regression": Match("robust linear", "class_balanced logistic"),
    "Attribute, against every peer": Match("robust attribute", "class_|clean|group_|thresh|logit"),
    "Attribute, against the ceiling": Match("robust attribute", "ceiling"),
    "Checked rows, against every peer": Match("robust checked", "(?!robust|ceiling)"),
    "Checked rows, against the ceiling": Match("robust checked", "ceiling"),
}


def contests(runs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The best peer is chosen on the test rows, which favours the peers."""
    for (dataset, case), block in runs.groupby(CASE, sort=False):
        scores = block.pivot(index="repeat", columns="method", values="worst_group")
        if "robust linear" not in scores:  # On an embedding, "auto" is linear.
            scores["robust linear"] = scores["robust"]
        for name, match in MATCHES.items():
            if match.ours not in scores:
                continue
            best = scores.loc[:, scores.columns.str.match(match.peers)].mean().idxmax()
            gaps = (scores[match.ours] - scores[best]).to_numpy()
            low, high = paired_interval(gaps)
            yield {
                "match": name,
                "dataset": dataset,
                "case": case,
                "part": block.part.iloc[0],
                "ours": scores[match.ours].mean(),
                "best_peer": best,
                "peer": scores[best].mean(),
                "gap": gaps.mean(),
                "low": low,
                "high": high,
                "outcome": "win" if low > 0 else "loss" if high < 0 else "tie",
            }


def tally(results: pd.DataFrame) -> pd.DataFrame:
    """For each match: over all cases that count, and over those kept back."""
    counted, lines = results[results.part != "designed on"], []
    for match, block in counted.groupby("match", sort=False):
        for part, cases in (("all", block), ("kept back", block[block.part == "kept back"])):
            outcomes = {kind: (cases.outcome == kind).sum() for kind in ("win", "tie", "loss")}
            gaps = {"mean_gap": cases.gap.mean(), "worst_gap": cases.gap.min()}
            lines += [{"match": match, "part": part} | gaps | outcomes] * bool(len(cases))
    return pd.DataFrame(lines)
