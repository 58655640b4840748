"""The package as users get it, away from this checkout. Nothing is downloaded."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]

# Runs the installed script as if the modules named first were not installed.
WITHOUT = """
import runpy, sys
sys.modules.update({name: None for name in sys.argv[1].split() if name not in sys.modules})
sys.argv = sys.argv[2:]
import endebias
print(endebias.__file__)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def undeclared_modules():
    """What is installed here, but would not be after installing the package without extras."""
    waiting = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needed = {"endebias"}
    while waiting:
        wanted = Requirement(waiting.pop())
        applies = not wanted.marker or wanted.marker.evaluate({"extra": ""})
        if applies and (name := canonicalize_name(wanted.name)) not in needed:
            needed.add(name)
            waiting += requires(name) or []
    owners = packages_distributions().items()
    return {module for module, names in owners if needed.isdisjoint(map(canonicalize_name, names))}


@pytest.mark.parametrize(("route", "method"), [("wheel", "end"), ("git", "robust")])
def test_fit_and_audit_work_without_the_extras(route, method, loans, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(ROOT / "src", source / "src", ignore=litter)
    for path in (ROOT / "pyproject.toml", ROOT / "README.md", *ROOT.glob("LICEN[CS]E*")):
        shutil.copy(path, source)
    if route == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in ("init", "add .", "commit --no-gpg-sign --message=copy"):
            run(*git, *step.split())
        package = f"git+{source.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, package)
    assert (site / "endebias/py.typed").is_file()

    absent = undeclared_modules()
    assert "pytest" in absent
    command = [sys.executable, "-c", WITHOUT, " ".join(absent), site / "bin/endebias"]
    for line in (f"fit --method {method} --out model", "audit --out audit"):
        arguments = [*line.split(), "loans.csv", "--target", "repaid"]
        said = run(*command, *arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
        assert said.startswith(str(site))
    assert re.search(r"\d+ mislabelled", said)
    assert (tmp_path / "model/weights.safetensors").is_file()
    assert "How many labels are wrong" in (tmp_path / "audit/report.html").read_text(
        encoding="utf-8"
    )
