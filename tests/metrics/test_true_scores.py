import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics

from endebias import EndebiasError, evaluate
from endebias.data.attributes import Coded
from endebias.metrics.eval_set import EvalSet, Predictions
from endebias.metrics.sample import design
from endebias.metrics.sample.checks import Checks, next_sample
from endebias.metrics.sample.strata import Strata
from endebias.metrics.true_scores import true_score, wrong_share
from tests.metrics.cases import case, reviewed


def overall(c, decisions):
    return evaluate(c.y, c.model, c.group, decisions=decisions).table.iloc[0]


def test_each_row_is_drawn_with_its_stated_chance_though_strata_outnumber_checks():
    c, rng = case(60, classes=4), np.random.default_rng(0)
    data = EvalSet(c.y, list("abcd"), None, [Predictions(c.model), Predictions(c.rival)])
    times, stated = np.zeros(60), np.zeros(60)
    for _ in range(500):
        rows, chances = design.draw(data, np.arange(60), 10, rng)
        assert len(set(rows)) == 10
        times[rows] += 1
        stated[rows] = chances
    assert stated.sum() == pytest.approx(10)
    assert np.abs((times - 500 * stated) / np.sqrt(500 * stated * (1 - stated))).max() < 4


@pytest.mark.parametrize(
    ("classes", "wrong", "drawn_for", "done"),
    [(2, 0.2, "model", 200), (2, 0, "model", 200), (6, 0.3, "model", 90), (2, 0.2, "rival", 200)],
)
def test_intervals_hold_the_true_scores(classes, wrong, drawn_for, done, monkeypatch):
    monkeypatch.setattr("endebias.metrics.tallies.DRAWS", 200)
    c, held, errors = case(classes=classes, wrong=wrong), [], []
    true = evaluate(c.truth, c.model, c.group).table
    for seed in range(10):
        groups = c.group if drawn_for == "model" else None
        sample = evaluate(c.y, getattr(c, drawn_for), groups, random_state=seed).to_check(200)
        sample["checked"] = pd.Series(c.truth[sample.row[:done]])
        found = evaluate(c.y, c.model, c.group, decisions=sample).table
        held += [*true.accuracy.between(found.low - 1e-9, found.high + 1e-9)]
        errors.append(found.accuracy[0] - true.accuracy[0])
    assert np.mean(held) > 0.9
    assert abs(np.mean(errors)) < 0.02  # Believing the labels would cost 0.14 or more.


def test_with_every_row_checked_the_scores_are_exact():
    c = case(300, classes=3)
    found = evaluate(c.y, c.model, c.group, decisions=reviewed(c, 1000)).table
    true = evaluate(c.truth, c.model, c.group).table
    for column in ("accuracy", "low", "high"):
        assert found[column].tolist() == pytest.approx(true.accuracy.tolist())
    assert found.precision.tolist() == pytest.approx(true.precision.tolist())


def test_scores_of_probabilities_are_those_of_the_true_classes():
    c = case(3000)
    chance = expit(2 * np.random.default_rng(1).normal(2 * c.truth - 1))
    c.model = np.c_[1 - chance, chance]
    line = overall(c, reviewed(c, 600))
    assert line.auc == pytest.approx(metrics.roc_auc_score(c.truth, chance), abs=0.03)
    assert line.log_loss == pytest.approx(metrics.log_loss(c.truth, chance), abs=0.07)


def test_a_later_sample_adds_to_an_unfinished_one():
    c = case()
    first = reviewed(c).assign(checked=lambda lines: lines.checked[:100])
    both = reviewed(c, 300, decisions=first)
    assert both.row.is_unique
    assert both.row[300:].tolist() == first.row[:100].tolist()
    result = evaluate(c.y, c.model, c.group, decisions=both)
    assert result.as_json()["checks"] == {"sampled": 400, "skipped": 0, "known": 0}
    before, after = overall(c, first), result.table.iloc[0]
    assert after.high - after.low < 0.65 * (before.high - before.low)


def test_rows_picked_otherwise_are_known_but_stand_for_no_others(caplog):
    c = case()
    rows = np.flatnonzero((c.y != c.truth) & (c.model != c.truth))  # hidden mistakes, all of them
    picked = pd.DataFrame({"row": rows, "checked": c.truth[rows]})
    believed = c.y.copy()
    believed[rows] = c.truth[rows]
    assert overall(c, picked).accuracy == (believed == c.model).mean()
    assert "not a random sample" in caplog.text
    for decisions in (reviewed(c, decisions=picked), pd.concat([picked, reviewed(c)])):
        line = overall(c, decisions)
        assert line.low <= (c.model == c.truth).mean() <= line.high
        assert line.high - line.low < 0.08


@pytest.mark.parametrize("deleted", [False, True])
def test_skipping_the_models_mistakes_does_not_flatter_it(deleted):
    c = case()
    sample = reviewed(c, 300)
    hard = (c.model != c.truth)[sample.row]
    line = overall(c, sample[~hard] if deleted else sample.assign(checked=sample.checked[~hard]))
    assert line.accuracy > 0.97
    assert line.low < (c.model == c.truth).mean()


def test_a_sorted_file_gives_the_same_and_a_stray_check_is_only_known():
    c = case()
    sample = reviewed(c).assign(checked=lambda lines: lines.checked[[*range(80), 170]])
    found = evaluate(c.y, c.model, decisions=sample).as_json()
    assert found["checks"] == {"sampled": 80, "skipped": 0, "known": 1}
    assert evaluate(c.y, c.model, decisions=sample.sort_values("row")).as_json() == found


def test_corrected_labels_and_edited_tickets_are_refused():
    c = case()
    sample = reviewed(c)
    with pytest.raises(EndebiasError, match="does not fit its row"):
        overall(c, sample.assign(design=sample.design.str.replace("-1-", "-2-")))
    c.y[sample.row] = sample.checked
    with pytest.raises(EndebiasError, match="uncorrected"):
        overall(c, sample)


def test_rows_added_since_are_not_spoken_for(caplog):
    c = case()
    sample = evaluate(c.y[:1000], c.model[:1000]).to_check(100)
    result = evaluate(c.y, c.model, decisions=sample.assign(checked=c.truth[sample.row]))
    assert result.as_json()["checks"]["sampled"] == 0
    assert "had no chance to be in it" in caplog.text


def test_a_cell_that_hides_among_wrong_labels_is_too_rare_to_measure():
    c = case(4000)
    c.truth = np.where(np.arange(4000) < 3960, c.group, 1 - c.group)
    c.y, c.model = c.truth ^ (np.arange(4000) % 4 == 0), c.truth ^ (np.arange(4000) % 9 == 0)
    table = evaluate(c.y, c.model, c.group, decisions=reviewed(c)).table
    rare = table[table.too_rare]
    assert {("0", "1")} <= {*zip(rare.group, rare.label, strict=True)} <= {("0", "1"), ("1", "0")}


def test_the_verdict_sees_through_labels_that_favour_the_rival():
    c = case(rival=0.25)
    c.y = c.rival.copy()  # The labels came from the old model.
    assert evaluate(c.y, c.model, c.group, against=c.rival).verdict.outcome == "worse"
    given = {"decisions": reviewed(c, 400, against=c.rival)}
    assert evaluate(c.y, c.model, c.group, against=c.rival, **given).verdict.outcome == "better"
    assert evaluate(c.y, c.rival, c.group, against=c.model, **given).verdict.outcome == "worse"


def test_a_trade_names_its_groups():
    c = case(2000, wrong=0)
    rival = np.where(c.group == 1, c.truth, c.rival)
    verdict = evaluate(c.y, c.model, np.where(c.group, "north", "south"), against=rival).verdict
    assert verdict.outcome == "trade"
    assert {*verdict.better_for} == {"'0' in 'south'", "'1' in 'south'"}
    assert {*verdict.worse_for} == {"'0' in 'north'", "'1' in 'north'"}


def test_the_verdict_allows_for_chance_in_the_test_rows():
    c = case(300)
    c.model, c.rival = c.truth ^ (np.arange(300) < 20), c.truth ^ (np.arange(300) > 275)
    assert stats.binomtest(20, 44).pvalue > 0.5
    result = evaluate(c.y, c.model, against=c.rival, decisions=reviewed(c, 300))
    assert result.table.difference_low[0] > 0
    assert (result.verdict.outcome, result.verdict.more_checks) == ("too close", None)
    assert "no number of checks" in result.verdict.sentence


def test_the_checks_that_it_asks_for_often_settle_it(monkeypatch):
    for module in ("tallies", "comparison"):
        monkeypatch.setattr(f"endebias.metrics.{module}.DRAWS", 300)
    c, settled = case(2000, rival=0.2), []
    for seed in range(6):
        given = {"against": c.rival, "random_state": seed}
        sample = reviewed(c, 60, **given)
        if more := evaluate(c.y, c.model, decisions=sample, **given).verdict.more_checks:
            sample = reviewed(c, more, decisions=sample, **given)
            settled.append(evaluate(c.y, c.model, decisions=sample, **given).verdict.outcome)
    assert len(settled) > 2
    assert settled.count("better") >= len(settled) / 2
    assert "worse" not in settled


def test_many_strata_with_few_checks_each_give_the_samples_own_spread():
    c = case(4000, wrong=0.3)
    given = c.y, c.model, np.arange(4000) % 10
    estimates, widths = [], []
    for seed in range(60):
        data = EvalSet(
            c.y, ["0", "1"], Coded("site", [*"0123456789"], given[2]), [Predictions(c.model)]
        )
        rows, tickets = next_sample(data, None, 160, seed)
        checks = Checks.of(data, np.where(np.isin(range(4000), rows), c.truth, -1), rows, tickets)
        estimates.append(Strata(data, checks).expected()[np.arange(40), np.arange(40) % 2].sum())
        if seed < 3:
            widths.append(np.ptp(true_score(data, checks)[1:]))
    assert 0.9 < np.mean(widths) / (3.92 * np.std(estimates) / 4000) < 1.5


@pytest.mark.parametrize("quantity", [False, True])
def test_the_share_of_wrong_labels_narrows_over_rounds(quantity):
    c, rows, tickets, checks, widths = case(), [], [], None, []
    data = EvalSet(c.y, [] if quantity else ["0", "1"], None, [Predictions(c.model)])
    for _ in range(3):
        new = next_sample(data, checks, 80, 0)
        rows, tickets = [*rows, *new[0]], [*tickets, *new[1]]
        checked = np.where(np.isin(range(1500), rows), c.truth, np.nan if quantity else -1)
        share = wrong_share(data, checks := Checks.of(data, checked, rows, tickets))
        widths.append(share.high - share.low)
        assert abs(share.estimate - (c.y != c.truth).mean()) < 0.75 * widths[-1]  # 3 errors
    assert widths[2] < 0.75 * widths[0]


@pytest.mark.parametrize("done", [200, 80])
def test_a_sample_reverses_a_quantitys_verdict_and_holds_its_true_error(done, caplog):
    rng = np.random.default_rng(0)
    truth, site = rng.normal(100, 20, 2000), np.arange(2000) % 10 == 0
    y = truth * np.where(rng.random(2000) < 0.05, 10, 1)
    ours, theirs = truth + rng.normal(0, 5 + 5 * site), 1.45 * truth
    assert evaluate(y, ours, against=theirs).verdict.sentence.endswith("if the labels are right.")
    assert "of the squared error comes from 100 rows" in caplog.text
    true, held = evaluate(truth, ours, site).table.mse, []
    for seed in range(20):
        sample = evaluate(y, ours, site, against=theirs, random_state=seed).to_check(200)
        sample["checked"] = pd.Series(truth[sample.row[:done]])
        result = evaluate(y, ours, site, against=theirs, decisions=sample)
        held += [*true.between(result.table.low, result.table.high)]
        assert result.verdict.outcome == "better"
    assert np.mean(held) > 0.88


def test_with_every_value_checked_the_error_is_exact():
    y, truth, ours = np.random.default_rng(0).normal(size=(3, 60))
    sample = evaluate(y, ours).to_check(60)
    line = evaluate(y, ours, decisions=sample.assign(checked=truth[sample.row])).table.iloc[0]
    assert [line.mse, line.low, line.high] == pytest.approx([np.mean((ours - truth) ** 2)] * 3)


def test_a_class_that_only_the_checks_name_counts_as_missed():
    truth = np.array(["cat", "dog", "fox", "dog"] * 250)
    y = np.where(truth == "fox", "dog", truth)
    sample = evaluate(y, y).to_check(200)
    table = evaluate(y, y, decisions=sample.assign(checked=truth[sample.row])).table
    assert table.low[0] < 0.75 < table.high[0] < 0.85
    assert table.set_index("label").accuracy["fox"] == 0
