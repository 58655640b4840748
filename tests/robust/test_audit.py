"""The audit's verdicts against the flips and groups that were planted."""

import numpy as np
import pytest

from benchmarks.robust_cases import gaussian
from endebias import audit
from endebias.study.corruptions import flip_labels

NAMES = np.array(["ant", "bee", "cat"])


def shares(rows, flipped, rare):
    """Flips caught, correct rare rows accused and called rare, correct common rows called rare."""
    accused, unusual = (rows.verdict.to_numpy() == kind for kind in ("mislabelled", "rare"))
    minority, majority = rare & ~flipped, ~rare & ~flipped
    picks = accused[flipped], accused[minority], unusual[minority], unusual[majority]
    return [pick.mean() for pick in picks]


@pytest.fixture(scope="module")
def planted():
    case = gaussian(0, rows=3000, columns=20, shares=(0.4, 0.3, 0.3), minority=0.1, core=4)
    labels = case.noisy_labels(0.2, 0)
    return case.truth, labels, audit(case.X, NAMES[labels])


def test_tells_rare_rows_from_wrong_ones(planted):
    truth, labels, result = planted
    rare = truth.attribute != truth.target
    caught, accused, found, false_rare = shares(result.rows, labels != truth.target, rare)
    assert result.cue_found
    assert caught > 0.9 and accused < 0.1
    assert found > 0.8 and false_rare < 0.05


def test_suggests_the_true_label_and_only_for_accused_rows(planted):
    truth, labels, result = planted
    rows = result.rows
    accused = rows.verdict == "mislabelled"
    assert list(rows) == ["row", "label", "verdict", "suggested_label", "p_mislabelled", "rarity"]
    assert rows.row.tolist() == list(range(3000))
    assert (rows.label == NAMES[labels]).all()
    assert ((rows.suggested_label != rows.label) == accused).all()
    assert (rows.suggested_label == NAMES[truth.target])[accused].mean() > 0.9
    assert result.flip_rates.to_dict() == pytest.approx(dict.fromkeys(NAMES, 0.2), abs=0.04)


def test_probabilities_add_up_to_the_number_of_flips(planted):
    truth, labels, result = planted
    flips = (labels != truth.target).sum()
    assert result.rows.p_mislabelled.sum() == pytest.approx(flips, rel=0.1)


def test_clean_labels_are_hardly_accused():
    case = gaussian(0, columns=20)
    assert (audit(case.X, case.truth.target).rows.verdict == "mislabelled").mean() < 0.005


def test_without_a_cue_it_still_catches_flips():
    case = gaussian(0, rows=2000, columns=20, core=4, cue=0)
    labels = case.noisy_labels(0.2, 0)
    result = audit(case.X, labels)
    accused, flipped = result.rows.verdict == "mislabelled", labels != case.truth.target
    assert not result.cue_found
    assert accused[flipped].mean() > 0.9 and accused[~flipped].mean() < 0.02


def test_waterbirds(real_data):
    train = np.load(real_data / "waterbirds-resnet50/train.npz")
    labels = flip_labels(train["y"], 2, 0.2, np.random.default_rng(0))
    rows, rare = audit(train["X"], labels).rows, train["place"] != train["y"]
    caught, accused, found, false_rare = shares(rows, labels != train["y"], rare)
    # One draw, so looser than the means in docs/audit.md.
    assert caught > 0.86 and accused < 0.14
    assert found > 0.6 and false_rare < 0.05
