import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from endebias.study.benchmark.worlds import World, world

PLAIN = {"classes": 2, "imbalance": 1, "twist": 0, "rows_a_person": 1, "inputs": "embedding"}


def test_a_seed_gives_one_world():
    first, again, other = world(3), world(3), world(4)
    np.testing.assert_array_equal(first.train.X, again.train.X)
    np.testing.assert_array_equal(first.test.labels, again.test.labels)
    assert first.settings != other.settings


def test_two_hundred_worlds_have_every_kind():
    kinds = pd.DataFrame([World.random(np.random.default_rng(seed)) for seed in range(200)])
    for name in ("classes", "inputs", "attribute", "flips", "revealed", "rows_a_person"):
        assert kinds[name].nunique() > 1
        assert kinds[name].value_counts().min() >= 5


def test_new_rows_have_the_stated_cells_and_flips():
    changes = {"attribute": "shortcut", "rare_share": 0.1, "imbalance": 3}
    new = world(0, **PLAIN | changes, flips="by_group", rate=0.2).test
    shares = np.bincount(new.cells) / len(new.cells)
    assert shares == pytest.approx([0.675, 0.075, 0.025, 0.225], abs=0.01)
    flipped = pd.Series(new.labels != new.truth).groupby(new.attribute).mean()
    assert flipped.tolist() == pytest.approx([0.1, 0.3], abs=0.02)


def test_the_classes_overlap_as_stated_and_a_hidden_attribute_cannot_be_read():
    new = world(1, **PLAIN, separation=2, revealed=0, attribute="minority", lean=0).test
    fitted = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(new.X, new.truth)
    assert fitted.score(new.X, new.truth) == pytest.approx(norm.cdf(1), abs=0.01)
    assert fitted.fit(new.X, new.attribute).score(new.X, new.attribute) < 0.6


def test_a_person_can_be_recognised_and_may_keep_one_label():
    changes = {"rows_a_person": 5, "flips_by_person": True, "flips": "symmetric", "rate": 0.3}
    train = world(2, **PLAIN | changes).train
    nearest = KNeighborsClassifier(1).fit(train.X, train.labels).kneighbors()[1][:, 0]
    assert (train.people[nearest] == train.people).mean() > 0.95
    assert pd.Series(train.labels).groupby(train.people).nunique().max() == 1


def test_the_worlds_on_which_a_target_is_stated_stay_as_they_are():
    assert [world(seed).identity for seed in (1000, 1001)] == ["dc430247a", "d1bc47546"]


def test_hard_worlds_reach_thirty_classes():
    kinds = pd.DataFrame([World.hard(np.random.default_rng(seed)) for seed in range(30)])
    assert (kinds.classes.max(), set(kinds.flips)) == (30, {"neighbours", "region"})


def test_a_class_is_mistaken_for_one_neighbour_and_a_region_gets_one_label():
    near, ruled = (
        world(0, True, classes=10, flips=flips, rate=0.2, rows_a_person=1).test
        for flips in ("neighbours", "region")
    )
    wrong = near.labels != near.truth
    assert wrong.mean() == pytest.approx(0.2, abs=0.01)
    assert (pd.Series(near.labels[wrong]).groupby(near.truth[wrong]).nunique() == 1).all()
    wrong = ruled.labels != ruled.truth
    assert len(set(ruled.labels[wrong])) == 1
    others = ruled.truth != ruled.labels[wrong][0]
    found = LogisticRegression(C=100).fit(ruled.X[others], wrong[others])
    assert found.score(ruled.X[others], wrong[others]) > 0.95
