import pandas as pd
import pytest
from scipy.stats import ttest_rel

from endebias.study.reporting.end_tables import table1
from endebias.study.reporting.tables import write_table


def test_text_stays_text_in_every_format(tmp_path):
    cells = pd.DataFrame({"name": [r"=a|<b>&\input{x}_1", "-3"]})
    write_table(tmp_path / "t", "50% noise", cells, cells)
    assert pd.read_csv(tmp_path / "t.csv").name.tolist() == [f"'{cells.name[0]}", "-3"]
    assert r"=a\|\<b>&\\input" in (tmp_path / "t.md").read_text()
    latex = (tmp_path / "t.tex").read_text()
    assert r"\&\textbackslash{}input\{x\}\_1" in latex
    assert r"\caption{50\% noise}" in latex


@pytest.mark.parametrize(
    ("published_as", "noise", "beside"),
    [("waterbirds", 0.1, True), ("waterbirds", 0.25, False), (None, 0.1, False)],
)
def test_published_figures_stand_only_beside_the_same_cell(published_as, noise, beside, tmp_path):
    scores = dict.fromkeys(["worst_group_accuracy", "accuracy", "unweighted_accuracy"], (0.5, 0.7))
    cell = {"dataset": "d", "method": "end", "noise": noise, "selection": "groups"}
    runs = pd.DataFrame(cell | scores | {"repeat": [0, 1]})
    about = {"d": {"caption": "Frozen features", "published_as": published_as}}
    table1(runs, pd.read_csv("published/end_table1.csv"), about, tmp_path / "t")
    text = (tmp_path / "t.md").read_text()
    assert "0.600 ± 0.141" in text
    assert "Frozen features" in text
    assert ("(published)" in text) == ("0.84" in text) == beside


def test_gaps_to_erm_have_the_paired_t_interval(tmp_path):
    scores = {"erm": [0.5, 0.6, 0.4], "end": [0.62, 0.69, 0.55]}
    runs = pd.DataFrame(scores).melt(var_name="method", value_name="worst_group_accuracy")
    cell = {"dataset": "d", "noise": 0.3, "selection": "groups", "repeat": [0, 1, 2] * 2}
    runs = runs.assign(**cell, accuracy=1.0, unweighted_accuracy=1.0)
    about = {"d": {"caption": "", "published_as": None}}
    table1(runs, pd.read_csv("published/end_table1.csv"), about, tmp_path / "t")
    found = pd.read_csv(tmp_path / "t.csv").iloc[1][["interval_low", "interval_high"]].tolist()
    expected = ttest_rel(scores["end"], scores["erm"]).confidence_interval()
    assert found == pytest.approx(list(expected), abs=1e-4)


def test_a_cell_says_how_many_of_its_scf_sets_were_empty(tmp_path):
    nan = float("nan")
    scores = {"erm": [0.5, 0.6, 0.4], "jtt_50": [0.1] * 3, "end": [0.7, nan, 0.5]}
    runs = pd.DataFrame(scores).melt(var_name="method", value_name="worst_group_accuracy")
    cell = {"dataset": "d", "noise": 0.3, "selection": "groups", "repeat": [0, 1, 2] * 3}
    runs = runs.assign(**cell, accuracy=1.0, unweighted_accuracy=1.0)
    about = {"d": {"caption": "", "published_as": "waterbirds"}}
    table1(runs, pd.read_csv("published/end_table1.csv"), about, tmp_path / "t")
    assert "0.600 ± 0.141 (empty SCF set in 1 of 3)" in (tmp_path / "t.md").read_text()
    table = pd.read_csv(tmp_path / "t.csv").set_index("method")
    assert table.worst_group_minus_erm["end"] == pytest.approx(0.15)
    assert table.published_worst_group_accuracy["jtt_50"] == 0.027
