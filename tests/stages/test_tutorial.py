"""The tutorial on the papers runs as written, on tiny params."""

import re
import shlex

import pytest

from tests.stages.checkout import ROOT

pytestmark = pytest.mark.xdist_group("cold")


def test_it_ends_with_the_readers_method_in_table_1(warm):
    said = []
    page = (ROOT / "docs/tutorials/papers.md").read_text(encoding="utf-8")
    for kind, code in re.findall(r"```(sh|python)\n(.*?)```", page, re.S):
        if kind == "python":
            (warm.path / "src/endebias/methods/smoothing.py").write_text(code)
            continue
        for line in code.splitlines():
            said.append(warm.run(" ".join(word.replace(" ", "_") for word in shlex.split(line))))
    assert "worst_group_accuracy.end" in said[1]
    assert "debias@" in said[4] and "Running stage 'train@" not in said[4]
    assert "end@HEAD" in said[5] and "smoothing" in said[-1]
