from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from endebias.datasets._types import crossed
from endebias.study.benchmark.cases import Pool
from endebias.study.benchmark.extras import extras
from endebias.study.benchmark.settings import Benchmark, Case


@pytest.fixture
def pool():
    """Its one feature is the row's number."""
    rng = np.random.default_rng(0)
    truth = crossed(rng.random(6000) < 0.3, rng.random(6000) < 0.25)
    return Pool(np.arange(6000.0)[:, None], True, truth, None, None, {})


def test_a_draw_keeps_its_test_rows_apart_and_checks_each_cell_alike(pool):
    draw = pool.draw(Case("d", "", "by_group", 0.2, 2000), 0, Benchmark(test_rows=3000))
    train = draw.train
    assert (len(train.X), len(draw.test.X)) == (2000, 3000)
    assert not set(train.X.x0) & set(draw.test.X.x0)
    assert (train.labels != train.truth).mean() == pytest.approx(0.15, abs=0.02)
    checked = draw.checked >= 0
    assert np.bincount((2 * train.labels + train.attribute)[checked]).tolist() == [50] * 4
    np.testing.assert_array_equal(draw.checked[checked], train.truth[checked])


def test_more_repeats_only_add_draws(pool):
    def rows(repeats):
        return {
            (draw.settings["case"], tuple(draw.train.X.x0), tuple(draw.train.labels))
            for draw, _ in pool.draws("d", Benchmark(repeats=repeats))
        }

    assert (len(rows(2)), len(rows(3))) == (6, 9)
    assert rows(2) < rows(3)


def test_real_wrong_labels_get_no_planted_ones(pool):
    annotated = replace(pool, observed=1 - pool.truth.target)
    ((draw, _),) = annotated.draws("d", Benchmark(repeats=1))
    assert draw.settings["case"] == "real, 2000 rows"
    assert (draw.train.labels != draw.train.truth).all()


def test_annotations_and_other_attributes_are_read(tmp_path):
    table = {"true_label": ["pop", "jazz", "pop"], "all_labels": ["a:pop|b:jazz", "b:jazz", ""]}
    pd.DataFrame(table | {"age": ["old", "young", "old"]}).to_csv(tmp_path / "t.csv", index=False)
    found = extras("music_genre", tmp_path / "t.csv", ["age"], 3)
    assert found["age"].tolist() == [0, 1, 0]
    np.testing.assert_array_equal(found["annotations"], [[1, 0], [np.nan, 0], [np.nan, np.nan]])
