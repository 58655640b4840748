"""The benchmark's tables. Each is a caption, and the cells to show."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from endebias.study.benchmark.reports.results import (
    DESIGNED_ON,
    FROZEN,
    PLANTED,
    QUANTITIES,
    REAL,
    Results,
    points,
    with_interval,
)
from endebias.study.benchmark.reports.targets import targets
from endebias.study.benchmark.standings import CASE, MAIN, by_case, headline, is_world, overall
from endebias.study.reporting.names import with_spread
from endebias.study.reporting.tables import write_markdown

Table = tuple[str, pd.DataFrame]
LOSSES = 12
RELEASE = "The method release is a stored reference: the scores of version 0.1 on the same draws."


def _means(caption: str, runs: pd.DataFrame, *scores: str) -> Table:
    """A line for each contestant in each case."""
    keys = [*CASE, "method", "privileges", "checks"]
    runs = runs.reindex(columns=[*keys, *scores]).dropna(subset=scores, how="all")
    cells = runs.fillna({"privileges": ""}).groupby(keys, sort=False)
    shown = cells.size().to_frame("repeats")
    for score in scores:
        shown[score] = list(map(with_spread, cells[score].mean(), cells[score].std()))
    shown = shown.reset_index().sort_values(CASE, kind="stable")
    return f"{caption} Cells hold the mean ± the deviation over the repeats.", shown


def _standings(results: Results) -> Table:
    def lines() -> Iterator[dict[str, object]]:
        for part, runs in results.counted.items():
            both = (
                headline(runs, score).to_dict("records") for score in ("worst_group", "balanced")
            )
            for worst, balanced in zip(*both, strict=True):
                yield (
                    {"part": part}
                    | {key: worst[key] for key in ("ours", "peer", "cases")}
                    | {
                        "worst_group": with_interval(worst),
                        "balanced": with_interval(balanced),
                        "lowest_case": points(worst["worst_gap"]),
                        "harmed": worst["harmed"],
                    }
                )

    caption = (
        "Points of test accuracy above one named peer, averaged over cases. The 95% interval "
        "resamples data sets, or worlds. A real case is harmed if its worst group's interval lies "
        f"below −3, and a world if it ends below −10. {RELEASE}"
    )
    return caption, pd.DataFrame(lines())


def _losses(results: Results) -> Table:
    runs = results.part(REAL, PLANTED, DESIGNED_ON, "worlds", "hard worlds")
    cases = pd.concat(by_case(runs, match).assign(method=match.ours) for match in MAIN.values())
    cases = cases.reset_index(drop=True).sort_values("gap")
    worst = pd.concat(part.head(LOSSES) for _, part in cases.groupby(is_world(cases)))
    shown = worst[[*CASE, "method", "checks", "ours", "peer"]].round(3)
    caption = (
        "The lowest gaps in worst-group accuracy to plain balancing with the same knowledge, in "
        "points, with paired 95% intervals."
    )
    return caption, shown.assign(gap=[with_interval(line) for _, line in worst.iterrows()])


def _claims(results: Results) -> Table:
    runs, keys = results.runs, ["part", "method", "checks"]
    lines = [
        {"claim": claim}
        | dict(zip(keys, key, strict=True))
        | {"intervals": len(own), "held": f"{own[held].mean():.1%}"}
        | {"median_width": f"{own[f'{claim}_width'].median():.3f}"}
        for held in runs.filter(regex="_held$")
        for claim in [held.removesuffix("_held")]
        for key, own in runs.dropna(subset=held).groupby(keys, sort=False)
    ]
    caption = (
        "How often 95% intervals held. Noise is the share of wrong training labels. True "
        "scores are on true labels, and claimed ones on new rows that are labelled as the "
        "training rows are. Real data has few test rows, so the score to be held is itself noisy."
    )
    return caption, pd.DataFrame(lines)


def tables(results: Results) -> dict[str, Table]:
    runs = results.runs[~is_world(results.runs)]
    accuracies, errors = ("worst_group", "balanced"), ("rmse", "worst_group_rmse")
    return {
        "targets": (
            "Each aim beside what was measured. Gaps are in points, of the worst group's accuracy "
            f"unless said, and brackets hold 95% intervals. {RELEASE}",
            targets(results),
        ),
        "standings": _standings(results),
        "losses": _losses(results),
        "claims": _claims(results),
        "leaderboard": _means(
            f"Test scores on true labels, and CPU seconds. {RELEASE}",
            results.part(REAL, PLANTED, DESIGNED_ON),
            *accuracies,
            "auc",
            "seconds",
        ),
        "files": _means("From the raw file.", results.from_files, "auc", "rmse", "seconds"),
        "audit": _means("Finding wrong training labels.", runs, "average_precision"),
        "annotators": _means(
            "The share of merged training labels that are right, and test accuracy.",
            runs[runs.privileges == "annotations"],
            "merged_right",
            *accuracies,
        ),
        "quantities": _means(
            f"Test errors on true values. {RELEASE}", results.part(QUANTITIES), *errors, "seconds"
        ),
        "measurements": _means(
            "Flipped labels, and a Gaussian error on each continuous column that is as wide as "
            "the column. RegressionCalibration corrects the inputs. The test rows are precise.",
            results.part("measurements"),
            "balanced",
            "auc",
        ),
    }


def write_tables(results: Results, sources: dict[str, str], folder: Path) -> None:
    """`sources` says what stands in for a data set or encodes it. Empty tables are left out."""
    skipped = set(sources) - set(results.runs.dataset)
    for name, (caption, shown) in tables(results).items():
        named = skipped | set(shown.get("dataset", ()))
        notes = [f"{data}: {text}." for data, text in sources.items() if text and data in named]
        if len(shown):
            words = [caption, *[FROZEN] * ("dataset" not in shown), *notes]
            headed = shown.rename(columns=lambda key: key.replace("_", " ").capitalize())
            write_markdown(folder / f"{name}.md", " ".join(words), headed)


def summary(results: Results) -> dict[str, dict[str, float | None]]:
    """The mean gap in worst-group accuracy to plain balancing with the same knowledge."""

    def gap(cases: pd.DataFrame) -> float | None:
        return round(overall(cases)["gap"], 4) if len(cases) else None

    return {
        part: {given: gap(by_case(runs, match)) for given, match in MAIN.items()}
        for part, runs in results.counted.items()
    }
