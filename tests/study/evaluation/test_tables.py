import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from endebias.study.reporting import end_tables
from endebias.study.reporting.names import METHODS, colour
from endebias.study.reporting.paper_table import PaperTable
from endebias.study.reporting.tables import write_markdown
from stages.report import write_summary

ROOT = Path(__file__).parents[3]
AWKWARD = r"[=a|<b>&\input{x}_1 50% $#~^*"
latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def runs_of(scores, noise=0.3, **columns):
    runs = pd.DataFrame(scores).rename_axis("repeat").reset_index()
    runs = runs.melt("repeat", var_name="method", value_name="worst_group_accuracy")
    cell = {"dataset": "d", "noise": noise, "privileges": np.nan} | columns
    score = runs.worst_group_accuracy
    return runs.assign(**cell, accuracy=score + 0.1, unweighted_accuracy=score)


def table(number, runs, folder, published_as="waterbirds", caption="Frozen features"):
    """The cells of each row, as the Markdown has them."""
    published = pd.read_csv(ROOT / f"published/end_table{number}.csv")
    about = {"d": {"caption": caption, "published_as": published_as}}
    getattr(end_tables, f"table{number}")(runs, published, about, folder / "t")
    text = (folder / "t.md").read_text()
    assert caption in text
    rows = ([cell.strip() for cell in line.split("|")] for line in text.splitlines()[2:])
    return [list(filter(None, row)) for row in rows if "---" not in row[1]]


def compile_latex(files, folder):
    body = "\\clearpage\n".join(file.read_text() for file in files)
    preamble = r"\documentclass{article}\usepackage{booktabs, graphicx}\begin{document}"
    (folder / "all.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull \\hbox" not in done.stdout
    return (folder / "all.aux").read_text()


def test_table_1_has_the_papers_layout_with_its_values_beneath_ours(tmp_path):
    scores = {"end": [0.7, 0.8], "erm": [0.5, 0.7]}
    assert table(1, pd.concat([runs_of(scores), runs_of(scores, 0.0)]), tmp_path)[:6] == [
        ["**Noise level**", "**Clean**", "**30% noise**"],
        ["**Waterbirds**", *["**WG Acc**", "**Acc**"] * 2],
        ["ERM", *["0.600 (0.14)", "0.700 (0.14)"] * 2],
        ["*published*", "*0.687 (0.01)*", "*0.969 (0.00)*", "*0.629 (0.06)*", "*0.893 (0.03)*"],
        ["END", *["0.750 (0.07)", "0.850 (0.07)"] * 2],
        ["*published*", "*0.828 (0.01)*", "*0.934 (0.01)*", "*0.818 (0.01)*", "*0.854 (0.01)*"],
    ]


@pytest.mark.parametrize(
    ("published_as", "noise", "beneath"),
    [("waterbirds", 0.3, True), ("waterbirds", 0.25, False), (None, 0.3, False)],
)
@pytest.mark.parametrize("number", [1, 3])
def test_published_values_stand_only_beneath_the_same_cell(
    number, published_as, noise, beneath, tmp_path
):
    rows = table(number, runs_of({"end": [0.5, 0.7]}, noise), tmp_path, published_as)
    assert rows[2][0] == "END"
    assert (rows[3][0] == "*published*" and "*0.854 (0.01)*" in rows[3]) == beneath
    assert any(row[0].endswith(", published**") for row in rows)  # CelebA was not run.


def test_a_subset_is_named_in_its_title(tmp_path):
    rows = table(1, runs_of({"end": [0.5]}), tmp_path, "celeba", "A subset of CelebA")
    assert [rows[1][0], rows[2]] == ["**CelebA (subset)**", ["END", "0.500", "0.600"]]


def test_table_1_has_the_papers_methods_and_the_users(tmp_path):
    shipped = runs_of({method: [0.5] for method in METHODS})
    mine = runs_of({"mine": [0.6]}, privileges="training_attribute")
    rows = table(1, pd.concat([mine, shipped]), tmp_path, None)
    names = [row[0] for row in rows if not row[0].startswith("*")]
    assert names == ["ERM", "ERM (GCE)", "LfF", "JTT", "END", "mine †"]
    assert "† mine also saw: training attribute." in (tmp_path / "t.md").read_text()


def test_gaps_to_erm_have_the_paired_t_interval(tmp_path):
    scores = {"erm": [0.5, 0.6, 0.4], "end": [0.62, 0.69, 0.55]}
    table(1, runs_of(scores), tmp_path)
    found = pd.read_csv(tmp_path / "t.csv").iloc[1][["interval_low", "interval_high"]].tolist()
    low, high = ttest_rel(scores["end"], scores["erm"]).confidence_interval()
    assert found == pytest.approx([low, high], abs=1e-4)
    about = {"d": {"caption": "", "published_as": None}}
    end_tables.write_gaps(runs_of(scores), about, tmp_path / "gaps.md")
    assert f"+0.120 [{low:+.3f}, {high:+.3f}]" in (tmp_path / "gaps.md").read_text()


def test_empty_scf_sets_are_counted_in_the_cell_and_the_summary(tmp_path):
    runs = runs_of({"erm": [0.5, 0.6, 0.4], "end": [0.7, np.nan, 0.5]})
    assert table(1, runs, tmp_path)[4][1] == "0.600 (0.14) [2/3]"
    assert "k of n runs; the others had an empty SCF set" in (tmp_path / "t.md").read_text()
    assert pd.read_csv(tmp_path / "t.csv").worst_group_minus_erm[1] == pytest.approx(0.15)
    write_summary(runs, tmp_path / "summary.json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["repeats"] == {"erm": 3, "gce": 0, "lff": 0, "jtt": 0, "end": 2, "robust": 0}
    assert [summary["worst_group_accuracy"][method] for method in ("end", "gce")] == [0.6, None]


def test_the_tables_need_neither_erm_nor_an_ablation(tmp_path):
    assert table(1, runs_of({"mine": [0.5]}), tmp_path)[2] == ["mine", "0.500", "0.600"]
    assert table(3, runs_of({"erm": [0.5]}), tmp_path)[1][0] == "**Method, published**"
    assert "Not run: JTT, END (w/o both)" in (tmp_path / "t.md").read_text()
    rows = table(1, runs_of({"dfr": [0.5]}), tmp_path)
    assert rows[1][0] == "**Waterbirds, published**"


def test_text_stays_text_in_markdown(tmp_path):
    write_markdown(tmp_path / "t.md", "_a_\nb", pd.DataFrame({"name": [AWKWARD]}))
    caption, _, _, _, row = (tmp_path / "t.md").read_text().splitlines()
    assert (caption, row) == (r"\_a\_ b", r"| [=a\|\<b>&\\input{x}\_1 50% $#~^\* |")
    assert [file.name for file in tmp_path.iterdir()] == ["t.md"]


@latex
def test_text_stays_text_in_latex(tmp_path):
    texts = dict.fromkeys(["block", "span", "column", "ours", "published"], AWKWARD)
    cells = pd.DataFrame(texts | {"row": ["first", AWKWARD, f"*{AWKWARD}"]})
    PaperTable("x", "1", f"{AWKWARD}\n\n±×†–", cells, AWKWARD).write(tmp_path / "t", cells)
    assert "tab:x-1" in compile_latex([tmp_path / "t.tex"], tmp_path)
    assert r"\&\textbackslash{}input\{x\}\_1 50\%" in (tmp_path / "t.tex").read_text()


@latex
def test_all_ten_tables_compile_under_their_papers_numbers(tmp_path):
    files = [*ROOT.glob("metrics/quick/*.tex"), *ROOT.glob("metrics/input_noise/tables/*.tex")]
    labels = compile_latex(files, tmp_path)
    assert labels.count(r"\newlabel") == len(files) == 10
    for paper, numbers in {"end": "1 2 3", "input-noise": "1 2 3 E.1 E.2 E.3 E.4"}.items():
        for number in numbers.split():
            assert rf"\newlabel{{tab:{paper}-{number}}}{{{{{number}}}" in labels


def test_no_method_shares_a_colour_with_one_that_ships():
    assert len({colour(method) for method in [*METHODS, "mine"]}) == len(METHODS) + 1
