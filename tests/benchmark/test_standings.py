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
        {"dataset": data, "case": case, "repeat": repeat, "study": "labels", "inputs": "table"}
        | {"flips": "real", "classes": 2, "draw": f"{data}{case}{repeat}"}
        | {"method": method, "worst_group": score}
        | {"privileges": "", "checks": 0}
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
    } | {("worlds", str(seed)): [-0.11 if seed == 0 else 0.05] for seed in range(50)}
    found = measured(runs_of(gaps))
    assert found.measured[0].startswith("1 of 2; lowest −10.0")
    assert found.measured[1] == "1 of 50"
    assert found.met.tolist() == ["NO", "NO", "yes"]


def measured(runs, release=None):
    release = pd.DataFrame(release or [], columns=["draw", "method", "worst_group"])
    return targets(Results.of(runs, [], release, pd.DataFrame({"command": []})))


def test_a_stored_score_counts_only_on_the_draw_that_it_was_measured_on():
    runs = runs_of({("d", "c"): [0.0, 0.0]})
    stored = [
        ("dc0", "release_believing", runs.worst_group[0] - 0.02),
        ("x", "release_believing", 1),
    ]
    assert measured(runs, stored).query("aim == 'No checks'").measured.tolist() == ["+2.0"]


def test_the_share_won_back_is_of_clear_gaps_at_the_stated_budget():
    scores = {"wide": (0.6, 0.9, 0.8, 0.9), "narrow": (0.6, 0.62, 0.5, 0.5)}
    entrants = [
        ("class_balanced", 0),
        ("ceiling", 0),
        ("robust_checked", 200),
        ("robust_checked", 400),
    ]
    runs = pd.concat(
        runs_of({(data, "c"): [0]})[:1].assign(method=method, checks=checks, balanced=score)
        for data, own in scores.items()
        for (method, checks), score in zip(entrants, own, strict=True)
    )
    (line,) = measured(runs).itertuples()
    assert line.measured == "67%; from 67% to 67% in 1 sets"
