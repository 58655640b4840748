"""The audit's verdicts against the flips and groups that were planted."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict

from endebias import EndebiasError, audit
from endebias.study.corruptions import flip_labels
from tests.gaussians import gaussian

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
    return case.truth, labels, audit(case.X, NAMES[labels], cue="accept")


def test_tells_rare_rows_from_wrong_ones(planted):
    truth, labels, result = planted
    rare = truth.attribute != truth.target
    caught, accused, found, false_rare = shares(result.rows, labels != truth.target, rare)
    assert result.cue_found
    assert caught > 0.88 and accused < 0.1
    assert found > 0.75 and false_rare < 0.05


def test_suggests_the_true_label_and_only_for_suspect_rows(planted):
    truth, labels, result = planted
    rows = result.rows
    accused = rows.verdict.isin(["mislabelled", "check"])
    assert list(rows) == ["row", "label", "verdict", "suggested_label", "p_mislabelled", "rarity"]
    assert rows.row.tolist() == list(range(3000))
    assert (rows.label == NAMES[labels]).all()
    assert ((rows.suggested_label != rows.label) == accused).all()
    assert (rows.suggested_label == NAMES[truth.target])[
        rows.verdict == "mislabelled"
    ].mean() > 0.95
    assert result.flip_rates.to_dict() == pytest.approx(dict.fromkeys(NAMES, 0.2), abs=0.04)


def test_probabilities_add_up_to_the_number_of_flips(planted):
    truth, labels, result = planted
    flips = (labels != truth.target).sum()
    assert result.rows.p_mislabelled.sum() == pytest.approx(flips, rel=0.1)


def test_clean_labels_are_hardly_accused():
    case = gaussian(0, columns=40)
    assert (audit(case.X, case.truth.target).rows.verdict == "mislabelled").mean() < 0.005


def test_without_a_cue_it_still_catches_flips():
    case = gaussian(0, rows=2000, columns=20, core=4, cue=0)
    labels = case.noisy_labels(0.2, 0)
    result = audit(case.X, labels)
    accused, flipped = result.rows.verdict == "mislabelled", labels != case.truth.target
    assert not result.cue_found
    assert accused[flipped].mean() > 0.9 and accused[~flipped].mean() < 0.02


def test_waterbirds(real_data):
    train, found = np.load(real_data / "waterbirds-dinov2/train.npz"), []
    for draw in range(3):
        labels = flip_labels(train["y"], 2, 0.2, np.random.default_rng(draw))
        rows, flipped = audit(train["X"], labels).rows, labels != train["y"]
        assert rows.verdict.isin(["mislabelled", "check"])[flipped].mean() > 0.9
        found.append(shares(rows, flipped, train["place"] != train["y"]))
    _, accused, called_rare, false_rare = np.transpose(found)
    assert accused.max() < 0.1 and false_rare.max() < 0.05
    assert called_rare.mean() > 0.6


def test_an_unpredictable_outcome_is_not_accused_and_uneven_suspicion_is_announced():
    rng = np.random.default_rng(0)
    X, group = rng.normal(size=(6000, 3)), rng.integers(2, size=6000)
    X[:, 0] += group
    y = rng.random(6000) < expit(X[:, 0] - 0.5)
    result = audit(X, y, sensitive_features=np.array(["a", "b"])[group])
    assert (
        set(result.rows.verdict)
        == {"check", "rare", "typical"} & set(result.rows.verdict)
        >= {"check"}
    )
    assert "cannot tell" in result.cautions[0]
    assert "labelled False in 'b'" in " ".join(result.cautions)
    assert result.accusations.rows.tolist() == pd.crosstab(group, y).to_numpy().ravel().tolist()


def test_one_weak_yes_or_no_predictor_accuses_nobody():
    rng = np.random.default_rng(0)
    flag = rng.integers(2, size=4000)
    result = audit(np.column_stack([flag, rng.normal(size=4000)]), flag ^ (rng.random(4000) < 0.37))
    assert "mislabelled" not in set(result.rows.verdict)
    assert result.flip_range.low.max() < 0.01


def test_any_models_probabilities_are_enough_and_the_index_is_kept():
    case = gaussian(0, rows=2000, columns=5, core=4, cue=0)
    labels = pd.Series(NAMES[case.noisy_labels(0.2, 0)], index=np.arange(2000)[::-1])
    forest = RandomForestClassifier(30, min_samples_leaf=10, random_state=0)
    held_out = cross_val_predict(forest, case.X, labels, method="predict_proba")
    rows = audit(
        None, labels, probabilities=pd.DataFrame({"bee": held_out[:, 1], "ant": held_out[:, 0]})
    ).rows
    assert rows.index.equals(labels.index) and rows.row.tolist() == list(range(2000))
    assert (rows.suggested_label == NAMES[case.truth.target]).mean() > 0.95
    with pytest.raises(EndebiasError, match="add up to 1"):
        audit(None, labels, probabilities=3 * held_out)


def test_half_of_the_rows_to_check_are_a_sample_and_the_others_favour_rare_rows(planted):
    truth, _, result = planted
    chosen = result.to_check(100)
    assert chosen.row.is_unique and (chosen.design != "").tolist() == [False, True] * 50
    assert (truth.attribute != truth.target)[chosen.row[::2]].mean() > 0.3  # A tenth of all are.
