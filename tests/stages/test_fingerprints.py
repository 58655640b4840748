"""A fingerprint changes exactly with what it stands for."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stages import common, fingerprint, outdated
from stages.common import code

PROJECT = {
    "stages/__init__.py": "",
    "stages/fit.py": "from endebias.a import used\n\ndef main():\n    import endebias.b.lazy\n",
    "src/endebias/__init__.py": "from endebias.a import unused\n",
    "src/endebias/a/__init__.py": "",
    "src/endebias/a/used.py": "import torch.nn\nfrom .near import value\n",
    "src/endebias/a/near.py": "value = 1\n",
    "src/endebias/a/unused.py": "import pandas\n",
    "src/endebias/b/__init__.py": "",
    "src/endebias/b/lazy.py": "",
    "dvc.yaml": "- data/fingerprints/stages.fit\n- data/fingerprints/endebias.b.${item.name}\n",
    "params.yaml": "sources: {birds: copies/birds, faces: null}\n",
    "copies/birds/images/1.jpg": "one",
}


def forget():
    for cached in (code.modules, code.syntax, code.file_hash, code.imports, code.release):
        cached.cache_clear()
    common.all_params.cache_clear()


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    forget()


def changed():
    return {path.name for path in fingerprint.changes()}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in PROJECT.items():
        write(name, text)
    fingerprint.main()
    yield
    forget()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("src/endebias/a/near.py", {"stages.fit"}),
        ("src/endebias/a/__init__.py", {"stages.fit"}),
        ("src/endebias/b/lazy.py", {"stages.fit", "endebias.b.lazy"}),
        ("src/endebias/b/new.py", {"endebias.b.new"}),
        ("src/endebias/a/unused.py", set()),
        ("src/endebias/__init__.py", set()),
        ("copies/birds/images/1.jpg", {"sources", "sources.birds"}),
        ("copies/birds/images/2.jpg", {"sources", "sources.birds"}),
        ("data/own/mine.csv", {"sources"}),
    ],
)
def test_an_edit_changes_the_fingerprints_that_reach_it(project, file, expected):
    write(file, "edited = True\n")
    assert changed() == expected


BEFORE = "def f(x, *, y=None):\n    return {**x, 'a': f'{y:>{x}}!'}[0]\nclass C:\n    pass\n"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("[0]", "[0]  # a comment", False),
        ("def f", '"""A module."""\n\n\ndef f', False),
        ("    return", '    """A function."""\n    return', False),
        ("pass", '"""A class."""', False),
        ("'a': ", '\r\n        "a":  ', False),
        ("[0]", "[0.0]", True),
        ("[0]", "[False]", True),
        ("y=None", "y", True),
        ("y=None", "y=''", True),
        ("'a'", "'a # b'", True),
        ("!", "", True),
        ("**x", "None: x", True),
    ],
)
def test_only_an_edit_to_what_runs_counts(project, old, new, counts):
    write("src/endebias/a/near.py", BEFORE)
    fingerprint.main()
    write("src/endebias/a/near.py", BEFORE.replace(old, new))
    assert bool(changed()) == counts


def test_every_version_of_python_gives_the_same_hash(project):
    write("example.py", BEFORE)
    assert code.file_hash(Path("example.py"))[:16] == "5f32025f81552559"  # from 3.11 to 3.13


def test_an_import_for_the_type_checker_is_not_followed(project):
    write("stages/fit.py", "if TYPE_CHECKING:\n    import pandas\nelse:\n    import torch\n")
    assert code.reach("stages.fit") == {"stages", "stages.fit", "torch"}


def test_touching_a_source_changes_nothing_and_renaming_a_file_does(project):
    os.utime("copies/birds/images/1.jpg", (0, 0))
    assert not changed()
    Path("copies/birds/images/1.jpg").rename("copies/birds/images/3.jpg")
    assert changed() == {"sources", "sources.birds"}


def test_a_new_release_counts_and_another_build_does_not(project, monkeypatch):
    def install(**versions):
        monkeypatch.setattr(code, "version", versions.get)
        forget()

    install(torch="2.11.0+cpu", pandas="2")
    fingerprint.main()
    install(torch="2.11.0+cu128", pandas="3")
    assert not changed()
    install(torch="2.12.0+cpu", pandas="2")
    assert changed() == {"stages.fit"}


def test_results_are_outdated_by_the_code_that_made_them(project, capsys):
    for name in ("stages.fit", "endebias.b.lazy"):
        stage = {"commit": None, "code": {name: code.code_hash(name)}}
        write(f"metrics/{name}/provenance.json", json.dumps({"stages": [stage]}))
    write("metrics/oldest/provenance.json", '{"commit": "0123abc"}')
    write("src/endebias/a/near.py", "value = 2\n")
    write("src/endebias/b/__init__.py", '"""Only words."""  # and a comment\n')
    outdated.main()
    oldest, fit, count = capsys.readouterr().out.splitlines()
    assert oldest.startswith("metrics/oldest/")
    assert fit.endswith("changed since: stages.fit")
    assert count.startswith("2 of 3")


def test_reading_imports_finds_all_that_python_loads():
    script = "import stages.end, sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    ours = {name for name in loaded if name.startswith(("endebias.", "stages."))}
    assert len(ours) > 20
    assert ours <= code.reach("stages.end")


def test_a_name_from_the_front_door_is_followed_to_its_code():
    from stages.common.code import reach

    assert "endebias.robust.method" in reach("endebias") - reach("stages.train")
    assert "endebias.robust.method" in reach("endebias.study.benchmark.contestants.robust")
