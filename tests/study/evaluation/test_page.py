import re
from pathlib import Path
from urllib.parse import unquote

from endebias.core.files import write_text
from endebias.study.reporting.page import page

ROOT = Path(__file__).parents[3]


def test_the_page_has_the_ten_tables_in_order_and_no_broken_link():
    text = page("quick", ROOT)
    numbers = re.findall(r"^\*\*Table (\S+)\.\*\*", text, re.MULTILINE)
    assert numbers == ["1", "2", "3", "1", "2", "3", "E.1", "E.2", "E.3", "E.4"]
    linked = {(ROOT / "metrics" / unquote(to)).resolve() for to in re.findall(r"\]\((.*?)\)", text)}
    assert all(path.exists() for path in linked)
    assert set(ROOT.resolve().glob("plots/quick/**/*.png")) <= linked


def test_a_missing_table_is_sought_in_the_other_profiles(tmp_path):
    for name in ["a/runs.csv", "a/end_table1.md", "b/runs.csv", "b/end_table2.md", "a/x/more.md"]:
        write_text(tmp_path / "metrics" / name, f"Text of {name}\n")
    text = page("a", tmp_path)
    assert "Text of a/end_table1.md" in text
    assert "regression\n\nThis profile does not make it. See [`b`](b.md).\n" in text
    assert "ablation\n\nThis profile does not make it.\n" in text
    assert "- [x/more.md](a/x/more.md)" in text
