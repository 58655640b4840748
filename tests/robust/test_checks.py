"""What checks teach, and what they may claim."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from endebias import EndebiasError, RobustClassifier, audit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def ruled(seed, rows=1500):
    """A catch-all rule labels half of the rows 0, and so a third of the labels are wrong."""
    rng = np.random.default_rng(seed)
    truth, X = rng.integers(0, 3, rows), rng.normal(size=(rows, 5))
    X[np.arange(rows), truth] += 3
    return X, np.where(X[:, 3] > 0, 0, truth), truth


def checked(X, y, truth, budget, **known):
    picks = audit(X, y, estimator="linear", **known).to_check(budget)
    return picks.assign(checked=np.asarray(truth)[picks.row])


@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_labellers_confuse_with_its_neighbour_is_not_erased(seed):
    rng = np.random.default_rng(seed)
    means, step = rng.normal(size=(6, 40)), rng.normal(size=40)
    means *= 6 / np.linalg.norm(means, axis=1, keepdims=True)
    means[1] = means[0] + 3.5 * step / np.linalg.norm(step)
    truth, luck = rng.integers(0, 6, 3000), rng.random(3000)
    X = means[truth] + rng.normal(size=(3000, 40))
    mistakes = [(truth == 1) & (luck < 0.4), (truth == 0) & (luck < 0.2), luck > 0.88]
    y = np.select(mistakes, [0, 1, rng.integers(0, 6, 3000)], truth)
    models = RobustClassifier(random_state=0), LogisticRegression(C=0.03, class_weight="balanced")
    ours, plain = (
        pd.Series(model.fit(X[:800], y[:800]).predict(X[800:]) == truth[800:])
        .groupby(truth[800:])
        .mean()
        .min()
        for model in models
    )
    assert ours > plain - 0.05


def test_only_a_random_sample_bounds_the_share_of_wrong_labels():
    X, y, truth = ruled(0)
    picks = checked(X, y, truth, 200)
    for unsampled in (None, picks.drop(columns="design")):
        result = audit(X, y, estimator="linear", verified=unsampled)
        assert result.wrong_share is None and (result.flip_range.high == 1).all()
        assert "not known until a random sample is checked" in result.findings[0]
    result = audit(X, y, estimator="linear", verified=picks)
    assert result.wrong_share.low < (y != truth).mean() < result.wrong_share.high < 0.5
    assert result.flip_rates.to_numpy() == pytest.approx([0, 0.5, 0.5], abs=0.15)


def test_checks_undo_a_rule_that_a_model_of_the_labels_agrees_with():
    (X, y, truth), (new, _, answers) = ruled(0), ruled(1, 5000)
    before = RobustClassifier(random_state=0).fit(X, y)
    after = RobustClassifier(random_state=0).fit(X, y, verified=checked(X, y, truth, 100))
    best = LogisticRegression().fit(X, truth).score(new, answers)
    gap, left = (best - model.score(new, answers) for model in (before, after))
    assert gap > 0.1 and left < gap / 3
    assert after.predict_proba(new, shares="real").mean(axis=0) == pytest.approx(1 / 3, abs=0.08)


def test_the_same_checks_teach_and_grade_without_flattery():
    errors, held = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        truth = rng.integers(2, size=4600)
        X = rng.normal(size=(4600, 60)) + 0.2 * truth[:, None]
        y = np.where(X[:600, 0] > 0.5, 0, truth[:600])
        picks = checked(X[:600], y, truth, 160, cue="off", random_state=seed)
        model = RobustClassifier(cue="off", random_state=seed).fit(X[:600], y, verified=picks)
        claim = model.held_out_.loc["true", "robust", "accuracy"]
        new = model.score(X[600:], truth[600:])
        errors.append(claim.estimate - new)
        held.append(claim.low < new < claim.high)
    assert -0.05 < np.mean(errors) < 0.025 and sum(held) >= 8


def test_useless_labels_leave_about_the_model_of_the_checks_alone():
    (X, _, truth), (new, _, answers) = ruled(0), ruled(1, 5000)
    y = np.random.default_rng(2).integers(3, size=len(X))
    picks = checked(X, y, truth, 150)
    alone = LogisticRegression().fit(X[picks.row], picks.checked).score(new, answers)
    model = RobustClassifier(random_state=0).fit(X, y, verified=picks)
    assert model.score(new, answers) > alone - 0.02


@pytest.mark.parametrize("kept", ["corrections", "suspects"])
def test_a_list_of_mistakes_does_not_turn_the_other_labels_over(kept):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=2000)
    X, y = rng.normal(truth[:, None], size=(2000, 4)), truth ^ (rng.random(2000) < 0.15)
    order = (y != truth) if kept == "corrections" else audit(X, y).rows.p_mislabelled.to_numpy()
    verified = np.where((-1.0 * order).argsort().argsort() < 150, truth, None)
    model = RobustClassifier(random_state=0).fit(X, y, verified=verified)
    assert model.score(X, truth) > 0.82


def test_every_group_gets_checks():
    rng = np.random.default_rng(0)
    X, group = rng.normal(size=(3000, 3)), rng.choice([*"ABCD"], 3000, p=[0.52, 0.34, 0.08, 0.06])
    truth = rng.random(3000) < 1 / (1 + np.exp(0.4 - X[:, 0] - 0.5 * X[:, 1]))
    y = truth ^ (rng.random(3000) < np.where(truth, 0.25, 0.05))
    picks = audit(X, y, sensitive_features=group, estimator="linear").to_check(200)
    assert (pd.Series(group[picks.row]).value_counts().reindex([*"ABCD"]) >= 25).all()


def test_a_second_round_picks_new_rows_and_adds_to_the_sample():
    X, y, truth = ruled(0)
    first = checked(X, y, truth, 60)
    both = pd.concat([first, checked(X, y, truth, 140, verified=first)])
    narrow, wide = (audit(X, y, estimator="linear", verified=v).wrong_share for v in (both, first))
    assert both.row.is_unique and narrow.high - narrow.low < wide.high - wide.low


def test_a_corrected_copy_does_not_pass_for_a_sample_without_mistakes(caplog):
    X, y, truth = ruled(0)
    picks = checked(X, y, truth, 100)
    y[picks.row] = picks.checked
    assert audit(X, y, estimator="linear", verified=picks).wrong_share is None
    assert "no longer as a sample" in caplog.text


def test_a_class_that_only_checks_name_is_learnt_even_if_its_name_is_like_anothers():
    X, _, truth = ruled(0)
    names = np.array(["get_physical_card", "top_up", "order_physical_card"])
    y = names[np.where(truth == 2, 0, truth)]
    picks = checked(X, y, names[truth], 120)
    model = RobustClassifier(random_state=0).fit(X, y, verified=picks)
    assert model.score(X, names[truth]) > 0.92
    with pytest.raises(EndebiasError, match="Did you mean 'top_up'"):
        model.fit(X, y, verified=picks.replace("top_up", "topup"))
