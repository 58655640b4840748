"""Our method as it was last released, on the labels alone. It is read from git's history."""

import io
import re
import subprocess
import sys
import tarfile
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from endebias.study.benchmark.contestants._contract import Answer, Seen

RELEASE = "cd361f6"
PACKAGE = f"endebias_{RELEASE}"  # so that it can be imported beside today's


@cache
def _classifier() -> tuple[Any, TemporaryDirectory] | None:
    """The class, and the folder that must outlive it. None in a copy without that history."""
    top = Path(__file__).parents[5]
    archive = subprocess.run(
        ["git", "archive", f"--prefix={PACKAGE}/", f"{RELEASE}:src/endebias"],
        cwd=top,
        capture_output=True,
    )
    if archive.returncode:
        return None
    folder = TemporaryDirectory()
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder.name, filter="data")
    for path in Path(folder.name).rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        path.write_text(re.sub(r"\bfrom endebias\b", f"from {PACKAGE}", source), encoding="utf-8")
    sys.path.append(folder.name)
    return import_module(f"{PACKAGE}.robust.classifier").RobustClassifier, folder


def fit(seen: Seen) -> Answer:
    if (found := _classifier()) is None:
        return {}
    model = found[0](seen.seed, estimator="auto").fit(seen.X, seen.labels)
    return {"test": model.predict_proba(seen.test) @ np.eye(seen.classes)[model.classes_]}
