import subprocess
import sys
from pathlib import Path

import pytest

import endebias
from tests.stages.imports import imported_names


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


def test_the_library_never_imports_the_study():
    package, study = Path(endebias.__file__).parent, ("study", "methods", "datasets")
    library = [p for p in package.rglob("*.py") if p.relative_to(package).parts[0] not in study]
    forbidden = ("stages", "benchmarks", "dvc", *(f"endebias.{name}" for name in study))
    assert len(library) > 50
    assert not [(p, n) for p in library for n in imported_names(p) if n.startswith(forbidden)]
