"""Checked rows, several annotators, and another model's probabilities."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

AUDIT = "audit loans.csv --target repaid --out audit"


def audited(cli, options=""):
    cli(f"{AUDIT} {options}")
    return pd.read_csv("audit/audit.csv")


def test_decisions_and_a_verified_column_are_the_same(cli, loans):
    chosen = audited(cli, "--budget 60").dropna(subset="check_order")
    assert sorted(chosen.check_order) == list(range(1, 61))
    chosen.assign(checked=loans.truth[chosen.row]).to_csv("decisions.csv", index=False, sep=";")
    rows = audited(cli, "--decisions decisions.csv --budget 60 --corrected fixed.csv")
    assert (rows.p_mislabelled[chosen.row].round(6) == loans.flipped[chosen.row]).all()
    assert rows.check_order[chosen.row].isna().all()

    checked = loans.frame.index.isin(chosen.row)
    expected = loans.frame.assign(repaid=np.where(checked, loans.truth, loans.frame.repaid))
    pd.testing.assert_frame_equal(pd.read_csv("fixed.csv"), expected)
    loans.frame.assign(true=np.where(checked, loans.truth, None)).to_csv("loans.csv", index=False)
    pd.testing.assert_frame_equal(audited(cli, "--verified true --budget 60"), rows)


def test_decisions_follow_the_identifier_once_the_data_is_sorted(cli, loans):
    Path("decisions.csv").write_text("row,checked,loan_id\n0,yes,L0000\n1,no,L0001\n")
    loans.frame[::-1].to_csv("loans.csv", index=False)
    assert audited(cli, "--decisions decisions.csv").suggested_label[-2:].tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("row,checked\n900,yes\n", "", "'900' is no labelled row"),
        ("row,checked\n0.5,yes\n", "", "is no labelled row"),
        ("row,checked\n0,yess\n", "", "'yess' is not among the classes"),
        ("row,checked\n0,yes\n0,no\n", "", "decided twice"),
        (
            "row,label,checked\n" + "".join(f"{i},no,no\n" for i in range(9)),
            "",
            "Has the data changed?",
        ),
        ("row,verdict\n0,rare\n", "", "needs the columns row and checked"),
        ("row,checked\n0,yes\n", "--corrected loans.csv", "would replace the data"),
    ],
)
def test_decisions_that_do_not_fit_are_refused(text, options, message, cli, loans):
    Path("decisions.csv").write_text(text)
    assert message in cli(f"{AUDIT} --decisions decisions.csv {options}", status=1).err


def test_annotators_as_columns_and_as_long_rows_agree(cli, loans):
    rng = np.random.default_rng(1)
    careless = np.where(rng.random(600) < 0.7, rng.choice(["no", "yes"], 600), loans.truth)
    wide = loans.frame.assign(second=np.where(rng.random(600) < 0.5, careless, None))
    wide.to_csv("loans.csv", index=False)
    by_columns = audited(cli, "--labels second")
    long = wide.melt(list(wide)[:-2], var_name="who", value_name="answer").dropna(subset="answer")
    long.rename(columns={"answer": "repaid"}).to_csv("loans.csv", index=False)
    said = cli(f"{AUDIT} --annotator who --id loan_id").out
    assert "lowest first: 'who second: 6" in said
    pd.testing.assert_frame_equal(pd.read_csv("audit/audit.csv"), by_columns)


def test_an_audit_of_the_users_own_probabilities(cli, loans):
    p = 0.1 + 0.8 * expit((loans.frame.income - 40_000) / 1250)
    pd.DataFrame({"p_yes": p, "p_no": 1 - p}).to_csv("p.csv", index=False)
    assert (audited(cli, "--probabilities p.csv").suggested_label == loans.truth).mean() > 0.96
