"""The benchmark's tables. Each function gives a caption, the cells to show, and their numbers."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from endebias.study.benchmark import standings
from endebias.study.benchmark.reports.results import (
    DESIGNED_ON,
    NAMES,
    REAL,
    Results,
    count_errors,
    points,
    time_ratio,
    with_interval,
)
from endebias.study.benchmark.reports.targets import targets
from endebias.study.benchmark.scores import CLAIMS
from endebias.study.benchmark.standings import CASE, MAIN, MATCHES, Match, by_case, overall
from endebias.study.benchmark.worlds import WORLDS
from endebias.study.reporting.names import with_spread
from endebias.study.reporting.tables import write_table

Table = tuple[str, pd.DataFrame, pd.DataFrame]
GAP = "Points of worst-group test accuracy above one named peer"
FROZEN = "Texts and images go through frozen networks."
HEADINGS = {"auc": "AUC", "dataset": "Data"}
LOSSES = 15
KINDS_OF_WORLD = [
    "flips",
    "inputs",
    "attribute",
    "revealed",
    "classes",
    "imbalance",
    "rows",
    "rows_a_person",
]
PERCENTAGES = "_held$|harmed_share|_error$|_width$"


def _shown(numbers: pd.DataFrame) -> pd.DataFrame:
    """Gaps as points, with their intervals, and contestants by their names."""
    shown = numbers.copy()
    for column in shown.columns.intersection(["gap", "mean_gap"]):
        shown[column] = list(map(with_interval, shown[column], shown.pop("low"), shown.pop("high")))
    for column in shown.columns.intersection(["worst_gap"]):
        shown[column] = shown[column].map(points)
    for column in shown.columns.intersection(["method", "against"]):
        shown[column] = shown[column].replace(NAMES)
    for column in shown.filter(regex=PERCENTAGES):
        shown[column] = shown[column].map("{:.1%}".format, na_action="ignore")
    return shown.round(3).rename(
        columns=lambda key: HEADINGS.get(key, key.replace("_", " ").capitalize())
    )


def _table(caption: str, lines: Iterable[dict[str, Any]] | pd.DataFrame) -> Table:
    numbers = pd.DataFrame(lines)
    return caption, _shown(numbers), numbers.round(4)


def _cases(runs: pd.DataFrame, matches: Iterable[Match], score: str = "worst_group") -> list[dict]:
    return [
        {"method": match.ours, "against": match.peer} | line
        for match in matches
        for line in by_case(runs, match, score).to_dict("records")
    ]


def _means(caption: str, runs: pd.DataFrame, keys: list[str], scores: list[str]) -> Table:
    """Each score's mean and deviation over the repeats."""
    runs = runs.reindex(columns=keys + scores).dropna(subset=scores[0])
    cells = runs.groupby(keys, sort=False)[scores]
    means, spreads = cells.mean(), cells.std()
    texts = {key: list(map(with_spread, means[key], spreads[key])) for key in scores}
    numbers = means.join(spreads.add_suffix("_std")).round(4).reset_index()
    shown = _shown(pd.DataFrame(texts, means.index).reset_index())
    return f"{caption}; mean ± deviation over the repeats.", shown, numbers


def _targets(results: Results) -> Table:
    found, repeats = targets(results), results.part(REAL).repeat.nunique()
    caption = (
        f"What our method aims at, and what was measured. A real case has at most {repeats} "
        f"repeats. Brackets hold 95% intervals. {FROZEN}"
    )
    return _table(caption, found.assign(met=found.met.map({True: "yes", False: "NO"})))


def _standings(results: Results) -> Table:
    caption = (
        f"{GAP}, averaged over cases. The 95% interval resamples data sets, or worlds. A real case "
        "is harmed if its own interval lies below −3, and a world if it ends below −10. Data that "
        f"the method was first designed on is left out. {FROZEN}"
    )
    lines = (
        {"part": part, "method": line.pop("ours"), "against": line.pop("peer")} | line
        for part, runs in results.counted.items()
        for line in standings.headline(runs).to_dict("records")
    )
    return _table(caption, lines)


def _every_case(results: Results) -> Table:
    runs = results.runs[results.runs.part != WORLDS]
    return _table(f"{GAP}, with paired 95% t intervals.", _cases(runs, MATCHES))


def _losses(results: Results) -> Table:
    lines = (
        line
        for runs in (results.runs[results.runs.part != WORLDS], results.part(WORLDS))
        for line in sorted(_cases(runs, MAIN.values()), key=lambda line: line["gap"])[:LOSSES]
    )
    caption = (
        "The lowest gaps to plain balancing with the same knowledge, in real cases and worlds."
    )
    return _table(f"{caption} {GAP}, with paired 95% t intervals. {FROZEN}", lines)


def _worlds(results: Results) -> Table:
    runs, lines = results.part(WORLDS), []
    for setting in runs.columns.intersection(KINDS_OF_WORLD):
        for value, block in runs.groupby(setting):
            name = f"{setting.replace('_', ' ')}: {value}".removesuffix(".0")
            for match in MAIN.values():
                if len(cases := by_case(block, match)):
                    found = overall(cases)
                    found["harmed_share"] = found.pop("harmed") / found["cases"]
                    lines.append({"worlds": name, "method": match.ours} | found)
    caption = (
        "Points of worst-group accuracy above plain balancing with the same knowledge, by kind of "
        "synthetic world, with 95% intervals. A world is harmed if it ends more than 10 under."
    )
    return _table(caption, lines)


def _claims(results: Results) -> Table:
    lines = []
    for part, runs in results.counted.items():
        for method in (match.ours for match in MAIN.values()):
            own, errors = runs[runs.method == method], count_errors(runs, method)
            claims = own.filter(regex=f"^({'|'.join(CLAIMS)})_claim").mean().dropna().to_dict()
            counts = {"count_error": errors.mean(), "absolute_count_error": errors.abs().mean()}
            lines += [{"part": part, "method": method} | claims | counts] * bool(len(own))
    caption = (
        "Scores claimed on held-out rows, against those of test rows labelled alike: the claim's "
        "mean excess, its 95% interval's mean width, and how often that held. Real cases have "
        "fewer test rows than worlds, so fewer intervals hold there. With no wrong labels, the "
        "expected count of the rarest class is set against an unweighted plain model's."
    )
    return _table(caption, lines)


def _audit(results: Results) -> Table:
    caption = (
        "Finding wrong training labels. No weights ranks by the held-out chance of the label. F1 "
        "counts the rows that would be looked at. The last column is the share of the smallest "
        "group's right rows that are accused once half of the wrong labels are caught"
    )
    runs = results.runs.assign(case=results.runs.case.mask(results.runs.part == WORLDS, "all"))
    return _means(caption, runs, [*CASE, "method"], ["average_precision", "f1", "smallest_accused"])


def _shortcuts(results: Results) -> Table:
    caption = "Test accuracy on the data that the method was first designed on"
    scores = ["worst_group", "balanced"]
    return _means(caption, results.part(DESIGNED_ON), [*CASE, "method"], scores)


def _annotators(results: Results) -> Table:
    caption = "The share of merged training labels that are right, and test accuracy"
    scores = ["merged_right", "worst_group", "balanced"]
    return _means(caption, results.runs, [*CASE, "method"], scores)


def _seconds(results: Results) -> Table:
    runs = results.runs
    lines = (
        {"inputs": inputs, "method": method, "runs": len(own)}
        | {"median": own.seconds.median(), "most": own.seconds.max()}
        | {"over_cleanlab": time_ratio(block, Match(method, "cleanlab"))}
        | {"over_last_release": time_ratio(block, Match(method, "released"))}
        for inputs, block in runs.groupby(runs.inputs.str.removeprefix("nonlinear "))
        for method, own in block.groupby("method", sort=False)
    )
    caption = (
        "CPU seconds to tune, fit and predict, on one thread. Contestants ran on different cases, "
        "so compare the ratios, which are of totals over the draws that both ran."
    )
    return _table(caption, lines)


def _leaderboard(results: Results) -> Table:
    runs, scores = results.runs[results.runs.part != WORLDS], ["worst_group", "balanced", "auc"]
    return _means("Test scores", runs, [*CASE, "method", "privileges"], scores)


BRIEF: dict[str, Callable[[Results], Table]] = {
    "targets": _targets,
    "standings": _standings,
    "losses": _losses,
    "worlds": _worlds,
    "claims": _claims,
    "seconds": _seconds,
}
BY_DATA_SET: dict[str, Callable[[Results], Table]] = {
    "cases": _every_case,
    "audit": _audit,
    "shortcuts": _shortcuts,
    "annotators": _annotators,
    "leaderboard": _leaderboard,
}


def write_tables(results: Results, sources: dict[str, str], folder: Path) -> None:
    """`sources` describes each data set, or says that it was skipped. Empty tables are left out."""
    skipped = set(sources) - set(results.runs.dataset)
    for name, make in (BRIEF | BY_DATA_SET).items():
        caption, shown, numbers = make(results)
        if len(numbers) and name in BY_DATA_SET:
            named = skipped | set(numbers.dataset)
            caption += "".join(
                f" {data}: {text}." for data, text in sources.items() if data in named
            )
        if len(numbers):
            write_table(folder / name, caption, shown, numbers)


def summary(results: Results) -> dict[str, dict[str, float | None]]:
    """The mean gaps. "Every peer" is the one, of those named, that we do worst against."""
    real = results.part(REAL)

    def gap(ours: str, *peers: str, runs: pd.DataFrame = real) -> float | None:
        least = pd.Series([by_case(runs, Match(ours, peer)).gap.mean() for peer in peers]).min()
        return None if pd.isna(least) else round(float(least), 4)

    alone = ["class_balanced", "cleanlab"]
    told = [*alone, "group_balanced", "logit_adjustment", "threshold_optimizer"]
    checked = [*told, "corrected", "checked_alone"]
    return {
        "mean_gap": {
            "No attribute, against class-balanced baselines": gap("robust", "class_balanced"),
            "No attribute, against every peer": gap("robust", *alone),
            "No attribute, against cleanlab": gap("robust", "cleanlab"),
            "Linear, against logistic regression": gap("robust_linear", "logistic"),
            "Attribute, against group balancing": gap("robust_attribute", "group_balanced"),
            "Attribute, against every peer": gap("robust_attribute", *told),
            "Attribute, against the ceiling": gap("robust_attribute", "ceiling"),
            "Checked rows, against correcting them": gap("robust_checked", "corrected"),
            "Checked rows, against every peer": gap("robust_checked", *checked),
            "Checked rows, against the ceiling": gap("robust_checked", "ceiling"),
        },
        "mean_gap_in_worlds": {
            given: gap(match.ours, match.peer, runs=results.part(WORLDS))
            for given, match in MAIN.items()
        },
    }
