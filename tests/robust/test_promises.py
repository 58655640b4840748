"""No harm and true claims, as properties of many draws."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from endebias import EndebiasError, RobustClassifier, audit
from endebias.study.benchmark.worlds import world
from tests.gaussians import gaussian

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def worst(guesses, labels, attribute):
    cells = pd.Series(guesses == labels).groupby([labels, attribute])
    return cells.mean()[cells.size() >= 25].min()


def test_over_random_worlds_it_gains_on_group_balancing_and_its_claims_hold():
    gaps, held = [], []
    for seed in range(500, 530):
        drawn = world(seed, inputs="table", rows=600)
        train, test = drawn.train, drawn.test
        model = RobustClassifier(random_state=seed).fit(
            train.X, train.labels, train.attribute, groups=train.people
        )
        cell = 10 * train.labels + train.attribute
        weights = len(cell) / len(set(cell)) / np.bincount(cell)[cell]
        plain = LogisticRegression(C=0.1).fit(train.X, train.labels, weights).predict(test.X)
        guesses = model.predict(test.X)
        gaps.append(np.subtract(*(worst(g, test.truth, test.attribute) for g in (guesses, plain))))
        claims = model.held_out_.xs(("as given", "robust"), level=(0, 1))
        new = (guesses == test.labels).mean(), worst(guesses, test.labels, test.attribute)
        for name, value in zip(("accuracy", "worst_group"), new, strict=True):
            held.append(claims.low[name] <= value <= claims.high[name])
    assert np.mean(gaps) > 0 and np.quantile(gaps, 0.1) > -0.1
    assert np.mean(held) > 0.85


def test_inference_does_not_flatter_the_held_out_scores():
    """With many columns and flips, a label that reached its own score would show at once."""
    errors = []
    for draw in range(6):
        case = gaussian(draw, rows=600, columns=150, core=3, cue=0)
        model = RobustClassifier(random_state=draw, cue="off").fit(
            case.X, case.noisy_labels(0.25, draw)
        )
        new = 0.25 + 0.5 * model.score(case.held_out, case.held_out_truth.target)
        errors.append(model.held_out_.estimate["as given", "robust", "accuracy"] - new)
    assert -0.05 < np.mean(errors) < 0.015


def test_expected_counts_are_those_of_the_labels():
    for draw in range(4):
        rng = np.random.default_rng(draw)
        X = rng.normal(size=(3000, 4))
        y = rng.random(3000) < expit(0.6 * X[:, 0] - 2)
        model = RobustClassifier(random_state=draw).fit(X, y)
        assert model.predict_proba(X, shares="real")[:, 1].mean() == pytest.approx(y.mean(), 0.03)


def test_trusted_labels_are_never_doubted():
    case = gaussian(0, rows=1000, columns=5, core=5, cue=0)
    labels = case.noisy_labels(0.2, 0)
    model = RobustClassifier(random_state=0, flips="none").fit(case.X, labels)
    np.testing.assert_array_equal(model.posterior_, np.eye(2)[labels])
    assert model.flip_range_ == pytest.approx(0)
    assert model.predict_proba(case.X, shares="real")[:, 1].mean() == pytest.approx(
        labels.mean(), abs=0.01
    )
    assert set(audit(case.X, labels, flips="none").rows.verdict) <= {"typical", "rare"}
    with pytest.raises(EndebiasError, match="flips must be"):
        RobustClassifier(flips=0.2).fit(case.X, labels)


def test_the_same_cue_is_removed_from_an_embedding_and_reported_in_a_table(caplog):
    case = gaussian(0, rows=2000, columns=40)
    labels, table = (
        case.noisy_labels(0.1, 0),
        pd.DataFrame(case.X * np.arange(1, 41)).add_prefix("x"),
    )
    assert RobustClassifier(random_state=0).fit(case.X, labels).cue_found_
    assert not caplog.messages
    assert not RobustClassifier(random_state=0).fit(table, labels).cue_found_
    assert "it was left in" in caplog.text
    assert RobustClassifier(random_state=0, cue="accept").fit(table, labels).cue_found_


def test_checked_rows_get_scores_of_their_own():
    case = gaussian(0, rows=1000, columns=5, core=5, cue=0)
    checked = np.where(np.arange(1000) < 200, case.truth.target, None)
    scores = audit(case.X, case.noisy_labels(0.2, 0), verified=checked).held_out.estimate
    assert scores["as given", "robust", "accuracy"] == pytest.approx(0.8, abs=0.04)
    assert scores["checked", "robust", "accuracy"] > 0.97
