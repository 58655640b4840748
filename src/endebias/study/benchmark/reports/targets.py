"""What our method aims at, each aim beside its measurement. One that was not run is left out."""

from collections.abc import Iterator

import pandas as pd

from endebias.study.benchmark.reports.results import (
    CHECKS,
    DESIGNED_ON,
    FILE_PEERS,
    PLANTED,
    QUANTITIES,
    REAL,
    Results,
    points,
    unchecked,
    with_interval,
)
from endebias.study.benchmark.standings import CASE, MAIN, Match, by_case, overall, paired

Lines = Iterator[
    tuple[str, str, str, bool]
]  # the measure, its target, its value, whether it is met
CLEAR_GAP = 0.05  # between given and true labels, for a share of it to mean something


def _mean(measure: str, cases: pd.DataFrame, least: float) -> Lines:
    if len(cases):
        found = overall(cases)
        yield measure, f"at least {points(least)}", with_interval(found), found["gap"] >= least


def _never(measure: str, cases: pd.DataFrame, bar: float) -> Lines:
    if len(cases):
        below, lowest = (cases.high < bar).sum(), cases.loc[cases.gap.idxmin()]
        shown = f"{below} of {len(cases)}; lowest {with_interval(lowest)} on {lowest.dataset}"
        yield measure, f"no interval wholly below {points(bar)}", shown, not below


def _harm(results: Results) -> Lines:
    real = results.part(REAL, PLANTED, DESIGNED_ON)
    for given, match in MAIN.items():
        yield from _never(
            f"{given}: real cases against plain balancing", by_case(real, match), -0.03
        )
        for kind in ("worlds", "hard worlds"):
            if len(cases := by_case(results.part(kind), match)):
                harmed, measure = overall(cases)["harmed"], f"{given}: {kind} 10 under it"
                yield measure, "at most 1%", f"{harmed} of {len(cases)}", harmed <= len(cases) / 100
    both = pd.concat([real, unchecked(real, "robust_attribute", "robust")])
    cases = by_case(both, Match("robust_checked", "unchecked"))
    yield from _never("Real cases with checks, against ours without", cases, 0)


def _no_checks(results: Results) -> Lines:
    cases = by_case(results.part(REAL), Match("robust", "release_believing"))
    yield from _mean("Real wrong labels, against release with its inference off", cases, 0)
    cases = by_case(results.part("worlds"), MAIN["Labels alone"])
    yield from _mean("Worlds, against class balancing", cases, 0.02)


def _checks(results: Results) -> Lines:
    real = results.counted[REAL]
    scores = real.reindex(columns=[*CASE, "method", "balanced"])
    means = scores.pivot_table("balanced", CASE, "method")
    ends = {"plain model's": ("class_balanced", "ceiling"), "own": ("robust", "robust_ceiling")}
    for whose, names in ends.items():
        given, true, ours = (
            means.reindex(columns=[*names, "robust_checked"]).dropna().T
        ).to_numpy()
        if (clear := true - given > CLEAR_GAP).any():
            won = (ours - given)[clear] / (true - given)[clear]
            measure = f"Balanced accuracy won back of the {whose} gap from given to true labels"
            shown = f"{won.mean():.0%}; from {won.min():.0%} to {won.max():.0%} in {len(won)} sets"
            yield measure, "half, and two thirds is the aim", shown, won.mean() >= 0.5
    peers = {
        "ours with random checks": "robust_random",
        "the checks alone": "checked_alone",
        "cleanlab's order": "cleanlab_checked",
    }
    for name, peer in peers.items():
        cases = by_case(real, Match("robust_checked", peer), "balanced")
        yield from _never(f"Balanced accuracy against {name}", cases, 0)


def _claims(results: Results) -> Lines:
    runs = results.part("claims")
    for method, claim, measure in (
        ("robust_checked", "noise", "The share of wrong labels"),
        ("robust_checked", "true_accuracy", "The model's true accuracy"),
        ("robust_checked", "true_balanced", "The model's true balanced accuracy"),
        ("evaluate", "true_accuracy", "evaluate's overall accuracy"),
    ):
        if len(held := runs[runs.method == method].get(f"{claim}_held", pd.Series()).dropna()):
            shown = f"{held.mean():.1%} of {len(held)} draws"
            yield (
                f"{measure}, on real wrong labels",
                "92% of intervals hold",
                shown,
                held.mean() >= 0.92,
            )


def _shortcuts(results: Results) -> Lines:
    birds = results.runs[results.runs.dataset.str.startswith("waterbirds")]
    cases = by_case(birds, Match("robust", "release"))
    yield from _mean("Waterbirds, labels alone, against release", cases, -0.01)
    cases = by_case(birds, Match("robust_attribute", "robust")).sort_values("gap")[:1]
    yield from _mean("Waterbirds: what the attribute adds, at the worst rate", cases, -0.02)


def _quantities(results: Results) -> Lines:
    runs = results.part(QUANTITIES)
    for measure, flips, match in (
        ("decimal slips and placeholders", ["tenfold", "placeholder"], Match("robust", "release")),
        ("other errors, with checks", ["shifted", "mixed"], Match("robust_checked", "release")),
        ("clean tables", ["none"], Match("robust", "least_squares")),
    ):
        cases = by_case(runs[runs.flips.isin(flips)], match, "rmse")
        yield from _mean(f"Percent less RMSE than {match.peer} on {measure}", cases, -0.01)


def _audit(results: Results) -> Lines:
    cases = by_case(
        results.part(REAL, PLANTED), Match("robust_audit", "plain"), "average_precision"
    )
    yield from _never("Average precision against the held-out chance of the label", cases, 0)


def _files(results: Results) -> Lines:
    for score, name, bar in (("auc", "Points of AUC", -0.01), ("rmse", "Percent less RMSE", -0.03)):
        each = [by_case(results.from_files, Match("robust", peer), score) for peer in FILE_PEERS]
        cases = pd.concat(each, ignore_index=True).sort_values("gap").drop_duplicates(CASE)
        if len(cases):
            lowest, behind = cases.iloc[0], (cases.gap < bar).sum()
            shown = f"{behind} of {len(cases)}; lowest {with_interval(lowest)} on {lowest.dataset}"
            yield (
                f"{name} against each set's best peer",
                f"none below {points(bar)}",
                shown,
                not behind,
            )
        yield from _mean(f"{name} against each set's best peer, on average", cases, 0)


def _speed(results: Results) -> Lines:
    for inputs, runs in results.runs.groupby(results.runs.inputs.str.removeprefix("nonlinear ")):
        if len(pairs := paired(runs, Match("robust", "cleanlab"), "seconds")):
            ratio = pairs.ours.sum() / pairs.peer.sum()
            yield f"CPU time over cleanlab's: {inputs}", "at most 1", f"{ratio:.2f}", ratio <= 1
    if len(fits := results.scale[results.scale.command == "fit"]):
        small, large = fits.sort_values("rows").iloc[[0, -1]].itertuples(index=False)
        megabytes, more = large.peak_megabytes, large.rows / small.rows
        yield (
            f"Megabytes to fit {large.rows:,} rows",
            "at most 1,600",
            f"{megabytes:,}",
            megabytes <= 1600,
        )
        growth = large.cpu_seconds / small.cpu_seconds, megabytes / small.peak_megabytes
        measure = f"Growth of time and memory from {small.rows:,} rows"
        yield (
            measure,
            f"at most ×{more:g}",
            "×{:.1f} and ×{:.1f}".format(*growth),
            max(growth) <= more,
        )


AIMS = {
    "No harm": _harm,
    "No checks": _no_checks,
    f"{CHECKS} checks": _checks,
    "True claims": _claims,
    "Shortcuts": _shortcuts,
    "Quantities": _quantities,
    "The audit": _audit,
    "From the raw file": _files,
    "Speed": _speed,
}


def targets(results: Results) -> pd.DataFrame:
    lines = [
        (aim, *line, "yes" if met else "NO")
        for aim, measured in AIMS.items()
        for *line, met in measured(results)
    ]
    return pd.DataFrame(lines, columns=["aim", "measure", "target", "measured", "met"])
