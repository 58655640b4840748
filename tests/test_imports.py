import subprocess
import sys

import pytest

import endebias
from stages.common.code import imports, modules


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("import endebias", {"numpy", "torch"}),
        ("import endebias.cli.app", {"numpy", "torch"}),
        ("from endebias import ENDClassifier, InputNoiseClassifier, audit", {"torch"}),
    ],
)
def test_heavy_libraries_load_on_first_use(statement, absent):
    code = f"{statement}; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "endebias" in loaded
    assert not loaded & absent


def test_the_public_names_resolve_and_no_others():
    assert [getattr(endebias, name).__name__ for name in dir(endebias)] == sorted(endebias.__all__)
    assert not hasattr(endebias, "Trainer")


def imported_by(names, forbidden):
    return [
        (name, other) for name in names for other in imports(name) if other.startswith(forbidden)
    ]


def test_the_library_never_imports_the_study():
    study = ("stages", "endebias.study", "endebias.methods", "endebias.datasets")
    library = [name for name in modules() if not name.startswith(study)]
    assert len(library) > 50
    assert not imported_by(library, (*study, "benchmarks", "dvc"))


def test_data_sets_import_only_the_library():
    datasets = [name for name in modules() if name.startswith("endebias.datasets")]
    assert len(datasets) > 10
    assert not imported_by(datasets, ("endebias.study", "endebias.methods", "stages"))
