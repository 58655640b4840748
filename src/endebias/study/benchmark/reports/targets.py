"""What our method aims at, each aim beside its measurement. One that was not run is left out."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from endebias.study.benchmark.reports.results import (
    NAMES,
    REAL,
    Results,
    count_errors,
    points,
    time_ratio,
    with_interval,
)
from endebias.study.benchmark.scores import CLAIMS
from endebias.study.benchmark.standings import MAIN, Match, by_case, overall, paired
from endebias.study.benchmark.worlds import WORLDS

GAINS = dict(zip(MAIN, (0.02, 0.01, 0.02), strict=True))


class Target(NamedTuple):
    aim: str
    measure: str
    target: str
    measured: str
    met: bool


def targets(results: Results) -> pd.DataFrame:
    parts = (_harm, _claims, _gains, _shortcuts, _audit, _cost)
    return pd.DataFrame([line for part in parts for line in part(results)], columns=Target._fields)


def _main_matches(results: Results) -> Iterator[tuple[str, str, dict[str, float]]]:
    for part, runs in results.counted.items():
        for given, match in MAIN.items():
            if len(cases := by_case(runs, match)):
                yield part, given, overall(cases)


def _harm(results: Results) -> Iterator[Target]:
    for part, given, found in _main_matches(results):
        harmed, cases = found["harmed"], found["cases"]
        if part == WORLDS:
            measure = f"{given}: worlds more than 10 points under plain balancing"
            shown = f"{harmed / cases:.1%} of {cases}"
            yield Target("No harm", measure, "at most 2%", shown, harmed <= 0.02 * cases)
        else:
            measure = f"{given}: real cases whose interval lies wholly below −3 points"
            yield Target("No harm", measure, "none", f"{harmed} of {cases}", not harmed)


def _claims(results: Results) -> Iterator[Target]:
    worlds = results.part(WORLDS)
    for name in CLAIMS:
        if len(held := worlds.get(f"{name}_claim_held", pd.Series()).dropna()):
            measure = f"95% intervals that hold in the worlds: {name.replace('_', ' ')}"
            shown = f"{held.mean():.1%} of {len(held)}"
            yield Target("True claims", measure, "90% to 98%", shown, 0.9 <= held.mean() <= 0.98)
    for part, runs in results.counted.items():
        errors = pd.concat(count_errors(runs, match.ours) for match in MAIN.values()).abs()
        if len(errors):
            measure = f"Expected counts' mean distance from an unweighted model's, {part}"
            error = errors.mean()
            yield Target("True claims", measure, "at most 5%", f"{error:.1%}", error <= 0.05)


def _gains(results: Results) -> Iterator[Target]:
    for part, given, found in _main_matches(results):
        measure = f"{given}: points over {NAMES[MAIN[given].peer].lower()}, {part}"
        gap, wanted = found["mean_gap"], GAINS[given]
        shown = with_interval(gap, found["low"], found["high"])
        yield Target("Gain on average", measure, points(wanted), shown, gap >= wanted)


def _shortcuts(results: Results) -> Iterator[Target]:
    aim, runs = "Images with a shortcut", results.runs
    birds = runs[runs.dataset.str.startswith("waterbirds")]
    if len(cases := by_case(birds, Match("robust", "released"))):
        measure, gap = "Waterbirds, labels alone: points over the last release", cases.gap.mean()
        yield Target(aim, measure, "at least −1", points(gap), gap >= -0.01)
    if len(gaps := by_case(birds, Match("robust_attribute", "robust")).gap):
        measure = "Waterbirds: points that the attribute adds, at the worst rate and backbone"
        yield Target(aim, measure, "at least −2", points(gaps.min()), gaps.min() >= -0.02)
    if len(
        digits := runs.query("dataset == 'colored_mnist' and rate == 0.3 and method == 'robust'")
    ):
        works, warns = digits.worst_group > 0.5, digits.warned > 0
        shown = f"{works.sum()} of {len(digits)} beat it, and {warns.sum()} warned"
        measure = "Colored MNIST at 30%, labels alone: runs whose worst group beats chance"
        yield Target(aim, measure, "all, or they warn", shown, (works | warns).all())


def _audit(results: Results) -> Iterator[Target]:
    real, score = results.part(REAL), "average_precision"
    if len(cases := by_case(real[real.flips == "real"], Match("robust", "cleanlab"), score)):
        found = overall(cases)
        measure = "Points of average precision over cleanlab, on real wrong labels"
        shown = with_interval(found["mean_gap"], found["low"], found["high"])
        yield Target("The audit", measure, "above 0", shown, found["mean_gap"] > 0)
    chance = Match("robust", "plain")
    if len(cases := by_case(real, chance, score)):
        measure = "Real cases that rank worse than the label's held-out chance, by their interval"
        worse = (cases.high < 0).sum()
        shown = f"{worse} of {len(cases)}; the worst by {points(cases.gap.min())}"
        yield Target("The audit", measure, "none", shown, not worse)
    if len(cases := by_case(results.part(WORLDS), chance, score)):
        found = overall(cases)
        measure = "Points of average precision over that chance, worlds"
        shown = with_interval(found["mean_gap"], found["low"], found["high"])
        yield Target("The audit", measure, "at least 0", shown, found["mean_gap"] >= 0)


def _cost(results: Results) -> Iterator[Target]:
    match, real = Match("robust", "released"), results.part(REAL)
    if len(paired(real, match)):
        ratio = time_ratio(real, match)
        measure = "CPU seconds over the last release's, on the same real draws"
        yield Target("Cost", measure, "at most 1", f"{ratio:.2f}", ratio <= 1)
