import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def houses(tmp_path):
    """The first 20 prices have an extra zero, and the next 10 are placeholders."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"house": [f"H{n}" for n in range(250)], "area": rng.uniform(40, 200, 250)}
    )
    frame = frame.round(1).assign(town=rng.choice(["a", "b"], 250))
    truth = (1e6 + 60 * frame.area**2 + rng.normal(0, 50_000, 250)).round().astype(int)
    frame["price"] = np.r_[10 * truth[:20], [-1] * 10, truth[30:]]
    frame.to_csv(tmp_path / "houses.csv", index=False)
    frame.assign(price=truth).to_csv(tmp_path / "true.csv", index=False)
    return frame, truth


@pytest.mark.parametrize("learner", ["linear", "trees"])
def test_the_saved_model_predicts_the_true_values(learner, cli, houses):
    options = f"--target price --group town --learner {learner} --scores held.json"
    said = cli(f"fit houses.csv {options} --out model").out
    assert "in 20 rows: 10 times too large" in said
    assert "in 10 rows: a placeholder: -1" in said
    cli("evaluate model true.csv --out true.json")
    held, true = (json.loads(Path(f"{name}.json").read_text()) for name in ("held", "true"))
    assert true["all"]["mse"] < 0.05 * houses[1].var()
    assert held.keys() >= {"all", "worst", "groups"}
    assert held["all"]["mse"] == pytest.approx(
        ((houses[0].price - houses[1]) ** 2).mean(), rel=0.05
    )


def test_clean_values_gain_nothing_and_say_so(cli, houses):
    assert "gained nothing" in cli("fit true.csv --target price --out model").out


def test_from_audit_through_typed_decisions_to_a_corrected_copy(cli, houses):
    frame, truth = houses
    cli("audit houses.csv --target price --budget 30 --out audit")
    rows = pd.read_csv("audit/audit.csv")
    assert rows.label.tolist() == frame.price.tolist()
    assert rows.suggested_label[:20].tolist() == truth[:20].tolist()
    assert (rows.verdict[rows.check_order % 2 == 1] == "mislabelled").sum() >= 14
    assert rows.design.notna().equals(rows.check_order % 2 == 0)
    data = re.search(
        r'id="?data"?[^>]*>(.*?)</script>', Path("audit/report.html").read_text(), re.S
    )
    assert "a placeholder" in data[1]

    decided = rows.loc[[0, 20, 40], ["row", "label", "key"]]
    decided.assign(checked=[truth[0], "1234567.125", truth[40]]).to_csv("done.csv", index=False)
    line = "audit houses.csv --target price --decisions done.csv --corrected new.csv --out audit"
    assert "with 2 of its labels corrected" in cli(line).out
    frame = frame.astype({"price": float})
    frame.loc[[0, 20], "price"] = [truth[0], 1234567.125]
    pd.testing.assert_frame_equal(pd.read_csv("new.csv"), frame)
    assert pd.read_csv("audit/audit.csv").suggested_label[20] == 1234567.125


FORMATS = {
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet, {}),
    "xlsx": (pd.DataFrame.to_excel, pd.read_excel, {"index": False}),
    "jsonl": (
        pd.DataFrame.to_json,
        lambda p: pd.read_json(p, lines=True, dtype=False),
        {"orient": "records", "lines": True},
    ),
    "csv": (
        pd.DataFrame.to_csv,
        lambda p: pd.read_csv(p, sep=";", decimal=","),
        {"sep": ";", "decimal": ",", "index": False},
    ),
}


@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_a_checked_value_is_written_as_the_files_numbers_are(kind, gap, cli, houses):
    (write, read, options), frame = FORMATS[kind], houses[0][30:70].reset_index(drop=True)
    frame = frame.assign(price=frame.price.mask(frame.index == 1) if gap else frame.price)
    write(frame.assign(right=[1500000.25, 1600000.0, *[np.nan] * 38]), f"in.{kind}", **options)
    options = f"--target price --verified right --learner linear --corrected out.{kind}"
    assert "Checked rows: 2" in cli(f"fit in.{kind} {options} --out model").out
    assert read(f"out.{kind}").price.tolist() == [1500000.25, 1600000, *frame.price[2:]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--verified town", "is not a usable number. Give the right value"),
        ("--cue town", "has no --cue"),
        ("--probabilities true.csv", "need classes"),
        ("--task regression --labels area", "one value a row"),
    ],
)
def test_what_a_quantity_cannot_take_is_refused(options, message, cli, houses):
    assert message in cli(f"audit houses.csv --target price {options} --out audit", status=1).err
