import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from endebias.study.benchmark.reports.results import Results
from endebias.study.benchmark.reports.targets import targets
from endebias.study.benchmark.standings import MAIN, by_case, overall

MATCH = MAIN["Labels alone"]


def runs_of(gaps):
    """From the gaps of each (data set, case) in its repeats."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"dataset": data, "case": case, "repeat": repeat, "method": method, "worst_group": score}
        | {"privileges": "", "flips": "symmetric", "rate": 0.2}
        for (data, case), own in gaps.items()
        for repeat, (gap, peer) in enumerate(zip(own, rng.uniform(0.4, 0.6, len(own)), strict=True))
        for method, score in ((MATCH.ours, peer + gap), (MATCH.peer, peer), ("cleanlab", 1))
    )


def test_a_case_has_the_paired_t_interval_against_the_named_peer():
    runs = runs_of({("d", "c"): [0.01, 0.03, 0.02, 0.05]})
    ours, peer = (runs.worst_group[runs.method == name] for name in vars(MATCH).values())
    (case,) = by_case(runs, MATCH).itertuples()
    assert (case.low, case.high) == pytest.approx(ttest_rel(ours, peer).confidence_interval())


def test_more_cases_of_the_same_data_sets_do_not_narrow_the_interval():
    gaps = np.random.default_rng(0).normal(0, 0.05, 40)

    def width(copies):
        cases = {(f"d{i}", str(c)): [gap] for i, gap in enumerate(gaps) for c in range(copies)}
        found = overall(by_case(runs_of(cases), MATCH))
        return found["high"] - found["low"]

    assert width(1) == pytest.approx(2 * 1.96 * gaps.std() / 40**0.5, rel=0.05)
    assert width(4) == pytest.approx(width(1))


def test_harm_takes_a_whole_interval_in_a_case_and_ten_points_in_a_world():
    gaps = {
        ("d", "harmed"): [-0.055, -0.065, -0.06],
        ("d", "unsettled"): [-0.2, 0.0, -0.1],
        ("birds", "left out"): [0.3, 0.3, 0.31],
    } | {("worlds", str(seed)): [-0.11 if seed == 0 else 0.05] for seed in range(50)}
    found = targets(Results.of(runs_of(gaps), designed_on=["birds"]))
    assert found.measured[:2].tolist() == ["1 of 2", "2.0% of 50"]
    assert found.measured[2] == "−8.0"
    assert found.met.tolist() == [False, True, False, True]
