import numpy as np
import pytest

from endebias.crossfit.folds import plan_folds


def plan(X, strata, groups=None, times=None):
    return plan_folds(X, strata, groups, times, np.random.default_rng(0))


def walks(rows=800):
    steps = np.random.default_rng(1).normal(size=(rows, 4)).cumsum(axis=0)
    return steps[:, :3], steps[:, 3]


def test_a_persons_rows_and_copies_share_a_fold():
    rng = np.random.default_rng(0)
    X, people = rng.normal(size=(600, 6)), rng.integers(200, size=600)
    X[1] = X[0] + 1e-4
    fold = plan(X, rng.integers(2, size=600), people).fold
    assert fold[0] == fold[1]
    assert all(len(set(fold[people == each])) == 1 for each in np.unique(people))


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("dated", [False, True])
def test_a_time_series_is_held_out_in_stretches(classes, dated):
    X, y = walks()
    y = (y > np.median(y)).astype(int) if classes else y
    order = np.random.default_rng(2).permutation(len(y)) if dated else np.arange(len(y))
    fold = plan(X[order], y[order], times=order.astype(float) if dated else None).fold
    in_time = fold[order.argsort()]
    assert set(fold) == set(range(5))
    assert np.mean(in_time[1:] == in_time[:-1]) > 0.9


def test_dates_that_the_target_ignores_and_a_sorted_file_change_nothing():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 300)
    X = rng.normal(size=(600, 4)) + 10 * y[:, None]
    for times in (None, rng.random(600)):
        folds = plan(X, y, times=times)
        assert abs(np.bincount(folds.fold, y) - 60).max() <= 3
