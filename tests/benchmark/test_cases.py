from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from endebias.core.data import TEST, TRAIN
from endebias.study.benchmark.cases import draws
from endebias.study.benchmark.pools import Pool
from endebias.study.benchmark.settings import Benchmark, Case


@pytest.fixture
def pool():
    """Its one feature is the row's number."""
    truth, attribute = (np.random.default_rng(0).random((2, 6000)) < [[0.3], [0.25]]).astype(int)
    return Pool(np.arange(6000.0)[:, None], True, truth, attribute, np.arange(2))


def test_a_draw_keeps_its_test_rows_apart(pool):
    (draw,) = draws(pool, Case("d", "by_group", 0.2, test_rows=3000), 1)
    train = draw.train
    assert (len(train.X), len(draw.test.X)) == (2000, 3000)
    assert not set(train.X.x0) & set(draw.test.X.x0)
    assert (train.labels != train.truth).mean() == pytest.approx(0.15, abs=0.02)


def test_more_repeats_only_add_draws(pool):
    def identities(repeats):
        schedule = Benchmark(repeats=repeats).schedule("d")
        return {draw.identity for case, count, _ in schedule for draw in draws(pool, case, count)}

    assert (len(identities(2)), len(identities(3))) == (6, 9)
    assert identities(2) < identities(3)


def test_real_wrong_labels_get_no_planted_ones(pool):
    annotated = replace(pool, observed=1 - pool.truth)
    (draw,) = (d for case, *_ in Benchmark().schedule("d") for d in draws(annotated, case, 1))
    assert draw.settings["case"] == "real, 2000 rows"
    assert (draw.train.labels != draw.train.truth).all()


def test_a_claim_is_tested_on_other_rows_of_the_training_split(pool):
    parted = replace(pool, split=np.repeat([TRAIN, TEST], 3000))
    (usual,), (claim,) = (draws(parted, Case("d", study=name), 1) for name in ("labels", "claims"))
    assert usual.test.X.x0.min() == 3000
    assert sorted([*claim.train.X.x0, *claim.test.X.x0]) == list(range(3000))


def test_a_file_gives_its_own_columns_and_never_the_truth():
    rows = pd.DataFrame(
        {
            "label": ["pop", "pop", "pop"],
            "true_label": ["pop", "jazz", "pop"],
            "all_labels": ["a:pop|b:jazz", "b:jazz", None],
            "age": ["old", "young", "old"],
            "tempo": [1, None, 3],
        }
    )
    options = {"target": "label", "truth": "true_label", "group": "age", "ignore": ["all_labels"]}
    pool = Pool.of_file(rows, options, embed=None)
    assert pool.columns.equals(rows[["tempo"]])
    assert pool.features.ravel() == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])
    assert pool.names[pool.truth].tolist() == rows.true_label.tolist()
    assert (pool.observed.tolist(), pool.attribute.tolist()) == ([1, 1, 1], [0, 1, 0])
    np.testing.assert_array_equal(pool.annotations, [[1, 0], [np.nan, 0], [np.nan, np.nan]])
