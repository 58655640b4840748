import numpy as np
import pandas as pd
import pytest
from scipy import stats

from endebias.study.comparison import compare

A, B = [0.7, 0.8, 0.6, 0.75], [0.65, 0.7, 0.58, 0.6]


def runs(scores, seed=0, wrong_labels=0.2):
    columns = {"score": scores, "seed": seed, "wrong_labels": wrong_labels}
    return pd.DataFrame({"dataset": "birds", "repeat": range(len(scores)), **columns})


def row(first, second):
    [found] = compare(first, second, ["dataset"], "score").itertuples()
    return found


def test_repeats_pair_by_their_number_and_not_their_order():
    found = row(runs(A), runs(B)[::-1])
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(A, B).confidence_interval())
    assert (found.repeats, found.note) == ("4 paired", "")


def test_runs_without_a_score_or_a_partner_are_left_out_of_both_means():
    found = row(runs([np.nan, *A[1:]]), runs(B[:3]))
    assert (found.first, found.second) == pytest.approx((0.7, 0.64))
    assert found.repeats == "2 paired"
    assert found.note == "runs without a score: 1; runs without a partner, left out: 2"


@pytest.mark.parametrize("other", [{"seed": 1}, {"wrong_labels": 0.21}])
def test_other_draws_do_not_pair(other):
    found = row(runs([1, 2, 3]), runs([0, 1, 2], **other))
    half = 2.7764 * np.sqrt(2 / 3)  # Equal variances of 1, so four degrees of freedom.
    assert (found.low, found.high) == pytest.approx((1 - half, 1 + half), abs=1e-3)
    assert found.note.startswith("not paired")


@pytest.mark.parametrize("seed", [0, 1])
def test_one_repeat_has_no_interval(seed):
    found = row(runs([0.5]), runs([0.4], seed))
    assert found.difference == pytest.approx(0.1)
    assert np.isnan(found.low)
