import subprocess
import sys

import pytest

import endebias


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
